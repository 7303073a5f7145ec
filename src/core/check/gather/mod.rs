//! The first step of a check: aligns the submission with each text that may be a source, and keeps the evidence.

mod archive;
mod holdings;
mod libraries;
mod reach;

use std::sync::Arc;

pub use archive::Archive;
use foldhash::HashMap;

use super::Check;
use crate::api::{self, SetAsideReason};
use crate::matching::align::{Alignment, Likeness, Match, Trace};
use crate::matching::text::{Analysed, SKETCH_SHINGLES, Whole};
use crate::model::Extracted;

/// Sources stay analysed until they have this many words together, which take about 60 MB.
const ANALYSED_WORDS_KEPT: usize = 2_000_000;

/// All that a check has found, before any of it is judged.
#[derive(Clone, Default)]
pub struct Evidence {
    pub findings: Vec<Finding>,
    /// That of the archive and the web.
    pub subject: Subject,
    /// How many candidates were aligned, in the libraries too.
    pub texts: usize,
    /// How many documents were passed over because many others already held the same words.
    pub unlisted: usize,
    words_kept: usize,
}

/// One text that resembles the submission somewhere.
#[derive(Clone)]
pub struct Finding {
    /// The documents that hold it, oldest first.
    pub holders: Vec<api::Document>,
    pub part: Part,
    pub matches: Vec<Match>,
    pub likenesses: Vec<Likeness>,
    pub traces: Vec<Trace>,
    pub sketch: Vec<u64>,
    /// The least of its content words' roots.
    pub vocabulary: Vec<u64>,
    /// The submission's roots that it uses outside its passages, and how many words it has.
    roots: Vec<u32>,
    words: usize,
    text: Kept,
    /// That of its library. The candidates of one collection must not thin out what those of another have in common.
    subject: Option<Arc<Subject>>,
}

/// The part that a text plays in a check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Source,
    Template,
    /// Only drafts of the submission's own order hold it.
    Draft,
    /// The request rules it out as a source. It still shows what others say on the subject.
    Bystander,
}

#[derive(Clone)]
enum Kept {
    Analysed(Arc<Analysed>),
    Text(Arc<Extracted>, Option<Arc<Whole>>),
    Nothing,
}

/// How often the candidates use the submission's words, which is how common those are on its subject.
#[derive(Clone, Default)]
pub struct Subject {
    /// For each root, its uses and the texts that use it.
    uses: HashMap<u32, (u32, u32)>,
    words: usize,
    pub texts: usize,
}

impl Subject {
    /// The share of the candidates' words that have this root, less the one use that is being judged.
    pub fn rate(&self, root: u32) -> f32 {
        /// So that a few short texts cannot make every word look common.
        const IMAGINED_WORDS: usize = 5_000;
        self.uses.get(&root).map_or(0, |uses| uses.0.saturating_sub(1)) as f32 / (self.words + IMAGINED_WORDS) as f32
    }

    /// How many of the submission's words a text uses, outside its passages, that the other candidates do not.
    /// A text with many is on the submission's own subject, and may resemble it for that reason alone.
    pub fn kinship(&self, finding: &Finding) -> f32 {
        let own = |root| (self.texts as f32 / self.uses.get(root).map_or(1, |uses| uses.1.max(1)) as f32).ln();
        let most = (self.texts as f32).ln().max(1.0);
        finding.roots.iter().map(|root| (own(root) / most).powi(2)).sum::<f32>() / (finding.words as f32).sqrt()
    }
}

impl Evidence {
    pub fn subject_of<'a>(&'a self, finding: &'a Finding) -> &'a Subject {
        finding.subject.as_deref().unwrap_or(&self.subject)
    }
}

impl Finding {
    /// Its text, if it has matches.
    pub fn source(&self) -> Option<Arc<Analysed>> {
        match &self.text {
            Kept::Analysed(text) => Some(Arc::clone(text)),
            Kept::Text(text, whole) => Some(Arc::new(Analysed::within(Arc::clone(text), whole.clone()))),
            Kept::Nothing => None,
        }
    }
}

impl Check {
    /// Takes the words that a template holds out of the count.
    pub fn add_template(&mut self, document: api::Document, template: &Analysed) {
        if !self.sets_aside(SetAsideReason::Template) {
            return self.add_source(vec![document], template);
        }
        self.exhibits.give(&template.extracted);
        let whole = self.submission.align(template, &[self.everything()]).matches.into_iter();
        let mut matches: Vec<Match> = whole.flat_map(|found| self.submission.close_parts(found)).collect();
        matches.retain(|found| found.enough && self.zones.reason(found.here.start) != Some(SetAsideReason::Template));
        if !matches.is_empty() {
            self.zones.add_template(matches.iter().map(|found| found.here.clone()));
            self.submission.set_walls(self.zones.walls());
            let alignment = Alignment { matches, ..Alignment::default() };
            self.keep(vec![document], Part::Template, template, alignment);
        }
    }

    /// Aligns the whole submission with a text that `holders` hold.
    pub fn add_source(&mut self, holders: Vec<api::Document>, source: &Analysed) {
        self.compare_exhibits(&holders, &source.extracted, &|_| true);
        self.gather(
            holders,
            false,
            source,
            self.submission.describe(source, self.submission.align(source, &[self.everything()])),
        );
    }

    /// Returns what was found, if anything was.
    fn gather(
        &mut self,
        mut holders: Vec<api::Document>,
        ruled_out: bool,
        source: &Analysed,
        mut alignment: Alignment,
    ) -> Option<&Finding> {
        holders.retain(|holder| {
            !(self.options.exclude_document_ids.contains(&holder.id) || self.customer_drafts.contains(&holder.id))
        });
        let part = match holders.iter().all(|holder| self.is_draft(holder)) {
            true if holders.is_empty() || ruled_out => return None,
            true => Part::Draft,
            false if ruled_out => Part::Bystander,
            false => Part::Source,
        };
        if part != Part::Draft {
            self.evidence.texts += 1;
            let subject = &mut self.evidence.subject;
            subject.words += source.words.len();
            subject.texts += 1;
            for &(root, uses) in &alignment.usage {
                let all = subject.uses.entry(root).or_default();
                *all = (all.0 + uses, all.1 + uses.min(1));
            }
        }
        if part == Part::Bystander {
            alignment.matches.clear();
        }
        if alignment.traces.is_empty() {
            return None;
        }
        self.keep(holders, part, source, alignment);
        self.evidence.findings.last()
    }

    fn keep(&mut self, holders: Vec<api::Document>, part: Part, source: &Analysed, alignment: Alignment) {
        let Alignment { matches, likenesses, traces, usage } = alignment;
        let roots = usage.into_iter().filter(|(_, uses)| *uses > 0).map(|(root, _)| root).collect();
        let words = source.words.len();
        let content = source.terms().iter().filter(|term| term.content);
        let mut vocabulary = Vec::from_iter(content.map(|term| term.root));
        vocabulary.sort_unstable();
        vocabulary.dedup();
        let vocabulary = vocabulary.into_iter().take(SKETCH_SHINGLES).map(u64::from).collect();
        let text = if matches.is_empty() {
            Kept::Nothing
        } else if self.evidence.words_kept < ANALYSED_WORDS_KEPT {
            self.evidence.words_kept += source.words.len();
            Kept::Analysed(Arc::new(source.clone()))
        } else {
            Kept::Text(Arc::clone(&source.extracted), source.whole.clone())
        };
        let mut sketch = Vec::new();
        // The only source of a comparison has nothing to be grouped with.
        if matches.iter().any(|found| found.enough) && holders.iter().any(|holder| !holder.id.is_empty()) {
            sketch = source.sketch();
        }
        self.evidence.findings.push(Finding {
            holders,
            part,
            matches,
            likenesses,
            traces,
            sketch,
            vocabulary,
            roots,
            words,
            text,
            subject: None,
        });
    }
}
