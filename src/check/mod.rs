//! One check, in three steps: `gather` aligns a submission with the texts that may be its sources, `judge` weighs
//! all that evidence together, and `render` writes the report.

mod coverage;
mod describe;
mod explain;
mod flags;
mod gather;
mod judge;
mod order;
mod peers;
mod render;
pub mod report;
mod score;
mod sent;
pub mod web;
mod zones;

use std::ops::Range;
use std::sync::Arc;

pub use coverage::{Coverage, failed};
pub use describe::describe;
pub use explain::explain;
pub use gather::Archive;
use gather::Evidence;
pub use order::age_of;
pub use peers::{Peer, Peers};
pub use score::{lies_in, roll_up, similarity_without, words_in};
pub use sent::{Comparison, Named, sent_document, sent_template};

use crate::api::{self, SetAsideReason};
use crate::config::MatchSettings;
use crate::error::{Error, Reason, Result};
use crate::matching::align::Submission;
use crate::matching::text::Analysed;
pub use crate::model::edit::{MESSAGE_BYTES, fit};
use zones::Zones;
pub use zones::{merged, overlapping, stretches};

/// A check under way. Templates come first, since they decide which words count; then the sources, in any order.
#[derive(Clone)]
pub struct Check {
    name: String,
    submission: Submission,
    zones: Zones,
    /// The request, and later the corpus, as the report records them.
    basis: api::Basis,
    options: api::CheckOptions,
    evidence: Evidence,
    pub coverage: Coverage,
    /// The ids of the documents that the submission will replace. They are never listed, and still show what it held first.
    pub replaces: Vec<String>,
}

impl Check {
    /// `basis` gives the request's options, order and author.
    pub fn new(name: String, text: Arc<Analysed>, basis: api::Basis, settings: &MatchSettings) -> Result<Self> {
        let (words, fewest) = (text.words.len(), settings.shortest_run);
        if words < fewest as usize {
            let error = match text.text().trim() {
                "" => Error::new(Reason::Empty, "the text is empty; send the submission's content"),
                _ => Error::new(
                    Reason::TooShort,
                    format!("{words} visible words are too few to judge; send at least {fewest}"),
                ),
            };
            return Err(if name.is_empty() { error } else { error.about(name) });
        }
        let options = basis.options.clone().unwrap_or_default();
        let zones = Zones::new(&text, &options);
        let mut submission = Submission::new(text, *settings);
        submission.set_walls(zones.walls());
        let basis = api::Basis {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            options: Some(options.clone()),
            shortest_run: settings.shortest_run,
            guaranteed_run: settings.guaranteed_run,
            stock_phrase_holders: settings.stock_phrase_holders,
            ..basis
        };
        Ok(Self {
            name,
            submission,
            zones,
            basis,
            options,
            evidence: Evidence::default(),
            coverage: Coverage::default(),
            replaces: Vec::new(),
        })
    }

    pub fn text(&self) -> &Analysed {
        &self.submission.text
    }

    /// For each word, whether a match in it can count.
    pub fn counted_words(&self) -> Vec<bool> {
        self.everything().map(|word| self.zones.reason(word).is_none()).collect()
    }

    fn everything(&self) -> Range<usize> {
        0..self.text().words.len()
    }

    fn sets_aside(&self, reason: SetAsideReason) -> bool {
        !self.options.count_anyway.contains(&reason.into())
    }

    /// A template with an order applies to that order alone, and is an ordinary source for the others.
    fn is_template(&self, document: &api::Document) -> bool {
        self.sets_aside(SetAsideReason::Template)
            && document.metadata.as_ref().is_some_and(|metadata| {
                metadata.role() == api::Role::Template
                    && ["", &self.basis.order_id].contains(&metadata.order_id.as_str())
            })
    }

    /// Whether the document is an earlier deliverable of the submission's own order.
    fn is_draft(&self, document: &api::Document) -> bool {
        self.replaces.contains(&document.id)
            || document.metadata.as_ref().is_some_and(|metadata| {
                metadata.role() == api::Role::Deliverable
                    && !metadata.order_id.is_empty()
                    && metadata.order_id == self.basis.order_id
                    && self.sets_aside(SetAsideReason::SameOrder)
            })
    }
}
