//! Full-text search over the stems.

use tantivy::collector::{Count, TopDocs};
use tantivy::query::{BooleanQuery, Occur, PhraseQuery, TermQuery};
use tantivy::schema::IndexRecordOption;

use super::packed;
use super::snapshot::{Snapshot, unreadable};
use crate::error::{Error, Result};
use crate::matching::text::{Term, Words, same_words};
use crate::model::TextId;

/// A pasted paragraph fits; anything longer is a submission to check.
const MOST_WORDS: usize = 1_000;

/// Phrases that must occur, and phrases that must not. A single word is a phrase of one.
pub struct Query {
    pub wanted: Vec<Words>,
    unwanted: Vec<Words>,
    /// The wanted phrases that were in quotation marks. The index finds any form of their words, and the text decides.
    pub exact: Vec<Vec<Term>>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        let mut query = Self { wanted: Vec::new(), unwanted: Vec::new(), exact: Vec::new() };
        let mut negate_phrase = false;
        for (number, part) in text.split(['"', '“', '”']).enumerate() {
            if number % 2 == 1 {
                query.add(part, negate_phrase);
                query.exact.extend(
                    Some(Words::of_text(part).terms().to_vec()).filter(|terms| !negate_phrase && !terms.is_empty()),
                );
                continue;
            }
            for word in part.split_whitespace() {
                query.add(word, word.starts_with('-') && !word.starts_with("--"));
            }
            negate_phrase = part == "-" || part.ends_with(" -");
        }
        if query.wanted.is_empty() {
            return Err(Error::invalid("the query has no word to look for; give words or a \"quoted phrase\""));
        }
        if query.wanted.iter().chain(&query.unwanted).map(Words::len).sum::<usize>() > MOST_WORDS {
            return Err(Error::invalid(format!("the query has over {MOST_WORDS} words; check it as a submission")));
        }
        Ok(query)
    }

    pub fn is_exactly_in(&self, words: &Words) -> bool {
        self.exact.iter().all(|phrase| words.terms().windows(phrase.len()).any(|place| same_words(place, phrase)))
    }

    fn add(&mut self, phrase: &str, negated: bool) {
        let words = Words::of_text(phrase);
        if !words.terms().is_empty() {
            if negated { &mut self.unwanted } else { &mut self.wanted }.push(words);
        }
    }
}

impl Snapshot {
    fn clauses(&self, query: &Query) -> BooleanQuery {
        let clause = |occur: Occur, phrase: &Words| -> (Occur, Box<dyn tantivy::query::Query>) {
            let stem = |&root: &u32| String::from_iter(packed::stem_term(root).map(char::from));
            let term = |root| tantivy::Term::from_field_text(self.layout.stems, &stem(root));
            match phrase.bare_roots().as_slice() {
                [word] => (occur, Box::new(TermQuery::new(term(word), IndexRecordOption::WithFreqs))),
                roots => (occur, Box::new(PhraseQuery::new(roots.iter().map(term).collect()))),
            }
        };
        let wanted = query.wanted.iter().map(|phrase| clause(Occur::Must, phrase));
        let unwanted = query.unwanted.iter().map(|phrase| clause(Occur::MustNot, phrase));
        BooleanQuery::new(wanted.chain(unwanted).collect())
    }

    pub fn count(&self, query: &Query) -> Result<usize> {
        self.searcher.search(&self.clauses(query), &Count).map_err(unreadable)
    }

    /// The best `most` texts and their BM25 scores.
    pub fn search(&self, query: &Query, most: usize) -> Result<Vec<(TextId, f32)>> {
        let best = TopDocs::with_limit(most.min(self.texts() as usize).max(1)).order_by_score();
        let hits = self.searcher.search(&self.clauses(query), &best).map_err(unreadable)?;
        Ok(hits
            .iter()
            .filter_map(|(score, at)| Some((self.segments().get(at.segment_ord as usize)?.text(at.doc_id)?, *score)))
            .collect())
    }
}
