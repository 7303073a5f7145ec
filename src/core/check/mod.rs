//! One check, in three steps: `gather` aligns a submission with the texts that may be its sources, `judge` weighs
//! all that evidence together, and `render` writes the report.

mod boilerplate;
mod coverage;
mod debris;
mod describe;
pub mod diff;
mod exhibits;
mod explain;
mod flags;
mod gather;
mod judge;
mod order;
mod own_work;
mod peers;
mod render;
pub mod report;
pub mod revision;
mod scholarship;
mod score;
mod sent;
pub mod web;
mod zones;

use std::ops::Range;
use std::sync::Arc;

pub use boilerplate::{MOST_IGNORED_WORDS, common_passages};
pub use coverage::{Coverage, failed};
pub use describe::describe;
use exhibits::Exhibits;
pub use explain::{as_reported, explain, find_loosely};
pub use gather::Archive;
use gather::Evidence;
pub use order::age_of;
pub use peers::{Peer, Peers};
pub use score::{roll_up, words_in};
pub use sent::{Comparison, Named, sent_document, sent_template};

use crate::api::{self, SetAsideReason};
use crate::config::MatchSettings;
use crate::error::{Error, Reason, Result};
use crate::matching::align::Submission;
use crate::matching::text::Analysed;
pub use crate::model::edit::{MESSAGE_BYTES, fit};
use crate::model::numerals::count;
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
    exhibits: Exhibits,
    pub coverage: Coverage,
    /// The ids of the documents that the submission will replace. They are never listed, and still show what it held first.
    pub replaces: Vec<String>,
    /// The ids of the customer's drafts that have been aligned.
    customer_drafts: Vec<String>,
    /// Off where only the sources matter. A draft is then aligned only if it may have held a source's words first.
    pub lists_drafts: bool,
}

/// An address, with no more beside it than "Here is my essay".
fn is_only_a_link(text: &str) -> bool {
    const FEW_LETTERS: usize = 40;
    let is_address =
        |word: &&str| word.contains("://") || word.starts_with("www.") || word.starts_with("docs.google.com/");
    let mut letters = text.split_whitespace().filter(|word| !is_address(word)).flat_map(str::chars);
    // In a script without spaces, a whole sentence can cling to an address.
    letters.nth(FEW_LETTERS).is_none() && text.split_whitespace().any(|word| is_address(&word) && word.is_ascii())
}

impl Check {
    /// `basis` gives the request's options, order and author.
    pub fn new(name: String, text: Arc<Analysed>, basis: api::Basis, settings: &MatchSettings) -> Result<Self> {
        let (words, fewest) = (text.words.len(), settings.shortest_run);
        if words < fewest as usize || is_only_a_link(text.text()) {
            let error = match text.text().trim() {
                link if is_only_a_link(link) => Error::new(
                    Reason::UnsupportedFormat,
                    "it is a link to a document, and holds none of its text; \
                     ask the writer to download the document as DOCX or PDF and send that",
                ),
                "" => Error::new(Reason::Empty, "the text is empty; send the submission's content"),
                _ => Error::new(
                    Reason::TooShort,
                    format!(
                        "it has {}, which is too few to judge; send at least {fewest}",
                        count(words, "visible word")
                    ),
                ),
            };
            return Err(if name.is_empty() { error } else { error.about(name) });
        }
        let options = basis.options.clone().unwrap_or_default();
        let zones = Zones::new(&text, &options);
        let exhibits = Exhibits::of(&text);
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
            exhibits,
            coverage: Coverage::default(),
            replaces: Vec::new(),
            customer_drafts: Vec::new(),
            lists_drafts: true,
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

    /// Whether the document is an earlier deliverable of the submission's own work, or the customer's draft of it.
    fn is_draft(&self, document: &api::Document) -> bool {
        self.replaces.iter().any(|id| id == document.work())
            || self.is_customers_draft(document)
            || document.metadata.as_ref().is_some_and(|metadata| {
                metadata.role() == api::Role::Deliverable
                    && self.is_own_order(&metadata.order_id)
                    && self.sets_aside(SetAsideReason::SameOrder)
            })
    }
}
