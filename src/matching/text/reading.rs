//! How one written word is read: its one or two terms, and any disguise.

use std::cell::RefCell;

use foldhash::HashMap;

use super::chars::{Role, SOFT_HYPHEN, is_latin, role};
use super::disguises::without_accents;
use super::fold::{LookAlike, fold};
use super::vocabulary::Vocabulary;
use super::{Term, contractions};

/// Names, numbers and contractions come again within a text and its sources. This many take about 2 MB a thread.
const REMEMBERED: usize = 14_000;
const LONGEST_REMEMBERED: usize = 40;

thread_local! {
    static RECENT: RefCell<HashMap<Box<str>, Reading>> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub term: Term,
    /// For a contraction: the byte where its second word starts, and that word.
    pub second: Option<(usize, Term)>,
    /// For a Latin word with accents: the word without them.
    pub bare: Option<Term>,
    pub look_alike: Option<LookAlike>,
    pub broken_by: Option<Break>,
}

#[derive(Clone, Copy)]
pub enum Break {
    SoftHyphens,
    Invisibles,
}

impl Reading {
    /// `apostrophe` is the byte of the word's last inner apostrophe.
    pub fn of(written: &str, apostrophe: Option<usize>) -> Self {
        RECENT.with_borrow_mut(|recent| {
            recent.get(written).copied().unwrap_or_else(|| {
                let reading = Self::read(written, apostrophe);
                if recent.len() >= REMEMBERED {
                    recent.clear();
                }
                recent.extend((written.len() <= LONGEST_REMEMBERED).then(|| (written.into(), reading)));
                reading
            })
        })
    }

    fn read(written: &str, apostrophe: Option<usize>) -> Self {
        let (word, look_alike) = fold(written);
        let halves = match apostrophe {
            Some(at) => Some((at, fold(&written[..at]).0, fold(&written[at..]).0)),
            None if word == "cannot" => written.char_indices().nth(3).map(|(at, _)| (at, "can".into(), "t".into())),
            None => None,
        };
        let vocabulary = Vocabulary::shared();
        let (term, second) =
            match halves.as_ref().and_then(|(at, head, tail)| Some((*at, contractions::expand(head, tail)?))) {
                Some((at, (first, second))) => (vocabulary.term(first), Some((at, vocabulary.term(second)))),
                None => (vocabulary.term(&word), None),
            };
        // Joiners are ordinary in Persian and Indic scripts, so only Latin words count as broken.
        let mut invisibles = written.chars().filter(|&c| role(c) == Role::Invisible).peekable();
        let broken = invisibles.peek().is_some() && written.chars().any(is_latin);
        let broken_by =
            broken.then(|| if invisibles.all(|c| c == SOFT_HYPHEN) { Break::SoftHyphens } else { Break::Invisibles });
        let bare = without_accents(&word).map(|bare| vocabulary.term(&bare));
        Self { term, second, bare, look_alike, broken_by }
    }
}
