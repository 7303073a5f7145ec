//! Decides whether a hyphen at the end of a line belongs to the word, by how the document spells elsewhere.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::Page;

/// Words that start compounds, and hardly ever end a syllable of a longer word.
const COMPOUND_STARTS: [&str; 12] =
    ["self", "well", "non", "long", "short", "high", "low", "half", "cross", "full", "twenty", "thirty"];
const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{ad}'];

pub struct Hyphens<'a> {
    pages: &'a [Page],
    words: OnceCell<HashSet<&'a str>>,
}

impl<'a> Hyphens<'a> {
    pub fn new(pages: &'a [Page]) -> Self {
        Self { pages, words: OnceCell::new() }
    }

    /// If a word runs from `line` into `next`, how many bytes of `line` to keep.
    pub fn join(&self, line: &str, next: &str) -> Option<usize> {
        let stem = line.strip_suffix(HYPHENS).filter(|stem| stem.ends_with(char::is_alphanumeric))?;
        let head = stem.rsplit(|c: char| !c.is_alphanumeric()).next()?;
        let tail = next.split(|c: char| !c.is_alphanumeric()).next().filter(|tail| !tail.is_empty())?;
        // "pre-" before "and post-war" is whole already.
        if matches!(tail, "and" | "or") && !self.words().contains(format!("{head}{tail}").as_str()) {
            return None;
        }
        let is_compound = !line.ends_with('\u{ad}') && self.is_compound(head, tail);
        Some(if is_compound { line.len() } else { stem.len() })
    }

    fn is_compound(&self, head: &str, tail: &str) -> bool {
        let is_capitals = |part: &str| part.chars().all(char::is_uppercase);
        let runs_on = head.ends_with(char::is_lowercase) && tail.starts_with(char::is_lowercase);
        if !(runs_on || is_capitals(head) && is_capitals(tail)) {
            return true;
        }
        let known = |word: &str| self.words().contains(word) || self.words().contains(word.to_lowercase().as_str());
        let is_word = |part: &str| part.len() > 2 && known(part);
        !known(&format!("{head}{tail}"))
            && (known(&format!("{head}-{tail}"))
                || head.chars().count() == 1
                || is_word(head) && is_word(tail)
                || tail.len() > 3 && COMPOUND_STARTS.contains(&head.to_lowercase().as_str()))
    }

    /// Every word but the halves of those split over lines.
    fn words(&self) -> &HashSet<&'a str> {
        self.words.get_or_init(|| {
            let (mut words, mut is_split) = (HashSet::default(), false);
            for line in self.pages.iter().flat_map(|page| &page.lines) {
                let mut whole = line.text.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
                if is_split {
                    whole.next();
                }
                is_split = line.text.ends_with(HYPHENS);
                if is_split {
                    whole.next_back();
                }
                words.extend(whole);
            }
            words
        })
    }
}
