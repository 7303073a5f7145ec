//! Finds the words that any writer would have put there: numbers that count on, lists of names, ticks in a table.
//!
//! Two honest texts share such words in the same order, so they are no evidence of reuse.

use std::ops::Range;

use super::tuning::*;
use crate::model::ByteSpan;
use crate::text::Analysed;

/// A column of numbers has at most this many other numbers between its own.
const WIDEST_ROW: usize = 12;
/// Prose seldom lists more items than the days of the week.
const LIST_ITEMS: usize = 7;
/// Or this many, if each is a name. The first and the last of such a list run into the sentence around it.
const NAME_ITEMS: usize = 4;
/// The words in an item of a list of names, as in "Papua New Guinea".
const ITEM_WORDS: usize = 3;
/// This many words in a row that are all among `TICKS` different ones, in rows or cells, are a table's answers.
const TICKED_WORDS: usize = 12;
const TICKS: usize = 3;
/// A longer caption is the writer's own.
const CAPTION_WORDS: usize = 8;
/// Words commoner than this, in tenths of a nat, hold sentences together. Prose has one in three, and a list next to none.
const GLUE_RARITY: u8 = 60;
const WORDS_A_GLUE_WORD: usize = 6;
/// Prose can do without such words for a while, so this many words on each side of a list are looked at too.
const WORDS_AROUND: usize = 12;

/// For each word, whether it is such a word.
pub fn formulaic(text: &Analysed) -> Vec<bool> {
    let mut marked = vec![false; text.words.len()];
    mark_counting(text, &mut marked);
    mark_lists(text, &mut marked);
    mark_ticks(text, &mut marked);
    mark_captions(text, &mut marked);
    marked
}

/// Whatever their case and wherever their lines break.
fn is_prose(text: &Analysed, words: Range<usize>) -> bool {
    let is_glue = |at: &usize| text.terms()[*at].tenths() < GLUE_RARITY && text.words.spans()[*at].range().len() > 1;
    WORDS_A_GLUE_WORD * words.clone().filter(is_glue).count() >= words.len()
}

/// Three numbers that step by one anywhere near each other, or four that take equal steps down a column.
fn mark_counting(text: &Analysed, marked: &mut [bool]) {
    let spans = text.words.spans().iter().enumerate();
    let numbers: Vec<(usize, i32)> = spans.filter_map(|(at, span)| Some((at, value(span.of(text.text()))?))).collect();
    for (index, &(at, number)) in numbers.iter().enumerate() {
        let near = |other: &&(usize, i32)| other.0.abs_diff(at) <= LONGEST_STEP;
        for step in [1, -1] {
            let earlier = numbers[..index].iter().rev().take_while(near).find(|other| other.1 == number - step);
            let later = numbers[index..].iter().take_while(near).find(|other| other.1 == number + step);
            if let (Some(earlier), Some(later)) = (earlier, later) {
                (marked[earlier.0], marked[at], marked[later.0]) = (true, true, true);
            }
        }
        for row in (1..=WIDEST_ROW).take_while(|row| index + 3 * row < numbers.len()) {
            let column = [0, 1, 2, 3].map(|down| numbers[index + down * row]);
            let step = column[1].1 - number;
            if step != 0 && column.windows(2).all(|pair| pair[1].1 - pair[0].1 == step) {
                column.iter().for_each(|(at, _)| marked[*at] = true);
            }
        }
    }
}

/// Short items between commas or on lines of their own, if they are all names, stand in alphabetical order or all
/// begin with one word, as a program's imports do.
fn mark_lists(text: &Analysed, marked: &mut [bool]) {
    let spans = &text.words.spans()[..text.words.body_len()];
    let word = |at: usize| spans[at].of(text.text());
    let ends_item = |at: &usize| {
        let gap = |next: &ByteSpan| ByteSpan { start: spans[*at].end, end: next.start }.of(text.text());
        spans.get(at + 1).is_none_or(|next| gap(next).contains([',', ';', ':', '\n', '\t']))
    };
    let mut start = 0;
    let items = (0..spans.len()).filter(ends_item).map(|last| std::mem::replace(&mut start, last + 1)..last + 1);
    let items: Vec<Range<usize>> = items.collect();
    let is_name = |item: &Range<usize>| {
        item.clone().all(|at| word(at).starts_with(char::is_uppercase) || !text.terms()[at].content)
    };
    // Text that is all in capitals names nobody.
    let is_proper = |at: &usize| word(*at).starts_with(char::is_uppercase) && word(*at).ends_with(char::is_lowercase);
    for short in items.split(|item| item.len() > ITEM_WORDS) {
        let words_of = |list: &[Range<usize>]| list[0].start..list[list.len() - 1].end;
        let is_list = |list: &&[Range<usize>]| {
            let (own, all) = (words_of(list), words_of(short));
            let around = own.start.saturating_sub(WORDS_AROUND).max(all.start)..all.end.min(own.end + WORDS_AROUND);
            !is_prose(text, own) && !is_prose(text, around)
        };
        for list in short.windows(LIST_ITEMS).filter(is_list) {
            let in_order = list.windows(2).all(|pair| word(pair[0].start) < word(pair[1].start));
            if in_order || list.iter().all(is_name) {
                marked[words_of(list)].fill(true);
            }
        }
        for list in short.windows(NAME_ITEMS).filter(is_list) {
            let Range { start, end } = words_of(list);
            if (start..end).all(|at| is_proper(&at)) {
                let before = (0..start).rev().take(ITEM_WORDS).take_while(is_proper).count();
                let after = (end..spans.len()).take(ITEM_WORDS).take_while(is_proper).count();
                marked[start - before..end + after].fill(true);
            } else if list.iter().all(|item| word(item.start) == word(start)) {
                marked[start..end].fill(true);
            }
        }
    }
}

/// Short paragraphs such as "Figure 1: Experimental setup".
fn mark_captions(text: &Analysed, marked: &mut [bool]) {
    let word = |at: usize| text.words.spans()[at].of(text.text());
    for at in 1..text.words.body_len() {
        if ["Figure", "Fig", "Table"].contains(&word(at - 1)) && value(word(at)).is_some() {
            let paragraph = text.paragraph_at(at - 1);
            if paragraph.start == at - 1 && paragraph.len() <= CAPTION_WORDS {
                marked[paragraph].fill(true);
            }
        }
    }
}

fn mark_ticks(text: &Analysed, marked: &mut [bool]) {
    let has_rows = |start: usize| text.span_of(start..start + TICKED_WORDS).of(text.text()).contains(['\n', '\t']);
    for (start, window) in text.terms().windows(TICKED_WORDS).enumerate() {
        let new = |at: &usize| window[..*at].iter().all(|earlier| earlier.word != window[*at].word);
        if (0..TICKED_WORDS).filter(new).nth(TICKS).is_none()
            && has_rows(start)
            && !is_prose(text, start..start + TICKED_WORDS)
        {
            marked[start..start + TICKED_WORDS].fill(true);
        }
    }
}

/// The value of up to six digits, or of a Roman numeral of the size that lists reach.
fn value(word: &str) -> Option<i32> {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return word.parse().ok().filter(|_| word.len() <= 6);
    }
    let (mut total, mut last) = (0, i32::MAX);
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
