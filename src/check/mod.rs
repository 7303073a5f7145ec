//! One check: aligns a submission with its sources, decides what counts, and writes the report.

mod archive;
mod copies;
mod describe;
mod explain;
mod flags;
mod passages;
mod reasons;
pub mod report;
mod score;
mod sent;
mod verdict;
pub mod web;
mod zones;

use std::ops::Range;
use std::sync::Arc;

pub use archive::Archive;
pub use copies::age_of;
pub use describe::describe;
pub use explain::explain;
pub use score::{roll_up, similarity_without, words_in};
pub use sent::{Comparison, Named, sent_document, sent_template};

use crate::api::{self, SetAsideReason};
use crate::config::MatchSettings;
use crate::error::{Error, Reason, Result};
use crate::matching::align::{Match, Submission};
use crate::matching::text::{Analysed, shingles};
pub use crate::model::edit::{MESSAGE_BYTES, fit};
use passages::Found;
use zones::Zones;
pub use zones::stretches;

/// How many of the matches that fell just short a report lists.
const WEAK_MATCHES_LISTED: usize = 5;
/// The least shingles kept of each source, to tell near copies among the sources to within about 0.03.
const SKETCH_SHINGLES: usize = 256;

/// A check under way. Templates come first, since they decide which words count; then the sources, in any order.
#[derive(Clone)]
pub struct Check {
    name: String,
    submission: Submission,
    zones: Zones,
    /// The request, and later the corpus, as the report records them.
    basis: api::Basis,
    options: api::CheckOptions,
    findings: Vec<Finding>,
    /// The strongest matches that fell short, each as a finding of its own.
    weak: Vec<Finding>,
    /// Sources were passed over because many others already held the same words.
    sources_cut: bool,
}

/// One text that shares passages with the submission.
#[derive(Clone)]
struct Finding {
    /// The documents that hold it, oldest first.
    holders: Vec<api::Document>,
    passages: Vec<Found>,
    template: bool,
    words: usize,
    cosine: f64,
    sketch: Vec<u64>,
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
        Ok(Self { name, submission, zones, basis, options, findings: Vec::new(), weak: Vec::new(), sources_cut: false })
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

    /// Takes the words that a template holds out of the count.
    pub fn add_template(&mut self, document: api::Document, template: &Analysed) {
        if !self.sets_aside(SetAsideReason::Template) {
            self.add_source(vec![document], template);
            return;
        }
        let whole = self.submission.align(template, self.everything()).into_iter();
        let mut matches: Vec<Match> = whole.flat_map(|found| self.submission.close_parts(found)).collect();
        matches.retain(|found| found.counts && self.zones.reason(found.here.start) != Some(SetAsideReason::Template));
        if !matches.is_empty() {
            self.zones.add_template(matches.iter().map(|found| found.here.clone()));
            self.submission.set_walls(self.zones.walls());
            self.findings.push(Finding { template: true, ..self.finding(vec![document], template, &matches) });
        }
    }

    /// Aligns the submission with a text that `holders` hold, and says whether they share a passage.
    pub fn add_source(&mut self, holders: Vec<api::Document>, source: &Analysed) -> bool {
        self.add_matches(holders, source, self.submission.align(source, self.everything()))
    }

    fn add_matches(&mut self, holders: Vec<api::Document>, source: &Analysed, matches: Vec<Match>) -> bool {
        let (strong, weak): (Vec<Match>, Vec<Match>) = matches.into_iter().partition(|found| found.counts);
        for found in weak {
            let place =
                self.weak.partition_point(|listed| listed.passages.first().is_some_and(|p| p.score >= found.score));
            // A long submission can be aligned with one text in two places that overlap.
            let is_listed = |holder: &api::Document| {
                let mut own = self
                    .weak
                    .iter()
                    .filter(|listed| listed.holders.contains(holder))
                    .flat_map(|listed| &listed.passages);
                own.any(|listed| listed.words.start < found.here.end && found.here.start < listed.words.end)
            };
            let holder = holders.iter().find(|holder| !self.is_draft(holder)).filter(|holder| !is_listed(holder));
            if let Some(holder) =
                holder.filter(|_| place < WEAK_MATCHES_LISTED && self.zones.reason(found.here.start).is_none())
            {
                self.weak.insert(place, self.finding(vec![holder.clone()], source, &[found]));
                self.weak.truncate(WEAK_MATCHES_LISTED);
            }
        }
        if strong.is_empty() {
            return false;
        }
        let mut finding = self.finding(holders, source, &strong);
        // The only source of a comparison has nothing to be grouped with.
        if finding.holders.iter().any(|holder| !holder.id.is_empty()) {
            finding.sketch = shingles(&source.words).into_iter().take(SKETCH_SHINGLES).collect();
            finding.sketch.shrink_to_fit();
        }
        self.findings.push(finding);
        true
    }

    fn finding(&self, holders: Vec<api::Document>, source: &Analysed, matches: &[Match]) -> Finding {
        Finding {
            holders,
            passages: passages::of(&self.submission, source, matches, self.options.include_text),
            template: false,
            words: source.words.len(),
            cosine: self.submission.cosine(source),
            sketch: Vec::new(),
        }
    }

    /// Whether the document is an earlier deliverable of the submission's own order.
    fn is_draft(&self, document: &api::Document) -> bool {
        document.metadata.as_ref().is_some_and(|metadata| {
            metadata.role() == api::Role::Deliverable
                && !metadata.order_id.is_empty()
                && metadata.order_id == self.basis.order_id
                && self.sets_aside(SetAsideReason::SameOrder)
        })
    }
}

/// Records that some part was not checked, so that the report cannot pass for a clean one.
pub fn mark_incomplete(report: &mut api::Report, kind: api::FlagKind, explanation: String) {
    report.flags.push(api::Flag { kind: kind.into(), explanation, spans: Vec::new() });
    report.complete = false;
    report.outcome = score::outcome(!report.sources.is_empty(), false).into();
}

/// The report of an input that could not be checked.
pub fn failed(name: &str, error: Error) -> api::Report {
    api::Report {
        name: name.to_owned(),
        outcome: api::Outcome::Incomplete.into(),
        error: Some(error.into()),
        ..Default::default()
    }
}
