//! The set of a text's words that the tables of neighbours know.

use crate::text::{Language, Row, Term};

/// Which rows of one language's table a submission has, as bits: nearly every neighbour is absent.
#[derive(Clone)]
pub struct Rows {
    pub language: Language,
    bits: Box<[u64; 1 << 10]>,
}

impl Rows {
    pub fn of(terms: &[Term]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for term in terms.iter().filter(|term| term.content && term.row != Row::NONE) {
            let at = all.iter().position(|rows| rows.language == term.language).unwrap_or_else(|| {
                all.push(Self { language: term.language, bits: Box::new([0; 1 << 10]) });
                all.len() - 1
            });
            all[at].bits[usize::from(term.row.0 >> 6)] |= 1 << (term.row.0 & 63);
        }
        all
    }

    pub fn has(&self, row: Row) -> bool {
        self.bits[usize::from(row.0 >> 6)] >> (row.0 & 63) & 1 == 1
    }
}
