//! Finds the words of Thai, Lao, Khmer and Burmese, which are written without spaces.

use std::ops::Range;

use icu_segmenter::WordSegmenter;

use super::chars::{Role, role};

pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// The bytes of each word in a run of letters. Some writers part them with zero-width spaces, and most do not.
pub fn words(run: &str) -> Vec<Range<usize>> {
    let shown: Vec<(usize, char)> = run.char_indices().filter(|&(_, c)| role(c) != Role::Invisible).collect();
    let letters: String = shown.iter().map(|&(_, c)| c).collect();
    let breaks: Vec<usize> = WordSegmenter::new_dictionary(Default::default()).segment_str(&letters).collect();
    let mut rest = shown.as_slice();
    let word = |&[start, end]: &[usize; 2]| {
        let word;
        (word, rest) = rest.split_at_checked(letters.get(start..end)?.chars().count())?;
        let (&(first, _), &(last, c)) = word.first().zip(word.last())?;
        Some(first..last + c.len_utf8())
    };
    breaks.array_windows().filter_map(word).collect()
}
