//! Finds the numbers that only count on, as in a list, a table of contents or a column of years.
//!
//! Any two texts that count share these numbers in the same order, so they are no evidence of a rewrite.

use super::tuning::*;
use crate::matching::text::Analysed;

/// For each word, whether it is one of three or more numbers that follow each other.
pub fn numbering(text: &Analysed) -> Vec<bool> {
    let spans = text.words.spans().iter().enumerate();
    let numbers: Vec<(usize, u32)> = spans.filter_map(|(at, span)| Some((at, value(span.of(text.text()))?))).collect();
    let mut counting = vec![false; text.words.len()];
    for (index, &(at, number)) in numbers.iter().enumerate() {
        let near = |other: &&(usize, u32)| other.0.abs_diff(at) <= LONGEST_STEP;
        for (before, after) in [(number.wrapping_sub(1), number + 1), (number + 1, number.wrapping_sub(1))] {
            let earlier = numbers[..index].iter().rev().take_while(near).find(|other| other.1 == before);
            let later = numbers[index..].iter().take_while(near).find(|other| other.1 == after);
            if let (Some(earlier), Some(later)) = (earlier, later) {
                (counting[earlier.0], counting[at], counting[later.0]) = (true, true, true);
            }
        }
    }
    counting
}

/// The value of up to four digits, or of a Roman numeral of the size that lists reach.
fn value(word: &str) -> Option<u32> {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return word.parse().ok().filter(|_| word.len() <= 4);
    }
    let (mut total, mut last) = (0, u32::MAX);
    for letter in word.bytes().take(12) {
        let worth = match letter.to_ascii_lowercase() {
            b'i' => 1,
            b'v' => 5,
            b'x' => 10,
            b'l' => 50,
            b'c' => 100,
            _ => return None,
        };
        total += if last < worth { worth - 2 * last } else { worth };
        last = worth;
    }
    Some(total)
}
