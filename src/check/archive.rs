//! Chooses which of the archive's texts a check aligns, and in what order.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Check;
use super::copies::age_of;
use super::reasons::LONGEST_STOCK_PHRASE;
use crate::api::{self, SetAsideReason, Stage};
use crate::archive::index::{Candidate, Snapshot};
use crate::archive::store::StoreReader;
use crate::error::Result;
use crate::matching::text::Analysed;
use crate::model::{Task, TextId};

/// A region's candidates are aligned until this many have shared nothing new. Drafts and copies use up none of it.
const MISSES_A_REGION: usize = 24;
/// A short submission has few regions, and may try this many candidates in all.
const FEWEST_MISSES: usize = 64;
/// A submission up to this long is aligned whole, exactly as `compare` aligns it.
const WHOLE_WORDS: usize = 4_000;
/// In a longer one, a rewrite is looked for this far on each side of the index's evidence.
const FOCUS_WORDS: usize = 700;
/// Once this many documents hold some words, further holders of only those words are not listed.
const MOST_HOLDERS: usize = 1_000;
/// The same for a phrase, as a multiple of the number that makes it a stock phrase.
const MOST_PHRASE_HOLDERS: usize = 5;

/// What a check reads of the corpus.
pub struct Archive<'a> {
    pub index: &'a Snapshot,
    pub store: &'a StoreReader,
    /// The documents that are the submission itself.
    pub is_itself: &'a dyn Fn(&api::Document) -> bool,
}

/// A text to align: the documents that hold it, and the submission's words that led to it.
struct Lead {
    text: TextId,
    holders: Vec<api::Document>,
    evidence: Vec<Range<usize>>,
}

struct Search<'a> {
    check: &'a mut Check,
    archive: &'a Archive<'a>,
    task: &'a Task,
    /// Where the index saw each text's word pairs, over all regions.
    reach: HashMap<TextId, Range<usize>>,
    /// For each aligned text, whether it shared a passage, and the words that it was aligned with.
    aligned: HashMap<TextId, (bool, Range<usize>)>,
    templates: HashSet<TextId>,
    /// For each word, how full its list of holders is; `MOST_HOLDERS` is full.
    fullness: Vec<u16>,
}

impl Check {
    /// Adds the archive's templates, and then its sources.
    pub fn search(&mut self, archive: &Archive, task: &Task) -> Result<()> {
        task.enter(Stage::Searching)?;
        let recipe = archive.index.recipe();
        self.basis.schema_version = recipe.schema_version;
        self.basis.guaranteed_run = self.basis.guaranteed_run.max(recipe.guaranteed_run);
        (self.basis.texts, self.basis.sequence) = (archive.index.texts(), archive.store.sequence()?);
        let runs = archive.index.run_candidates(self.text().terms(), task)?;
        let regions = archive.index.rewrite_candidates(self.text().terms(), task)?;
        let misses = MISSES_A_REGION.max(FEWEST_MISSES / regions.len().max(1));

        task.enter(Stage::Aligning)?;
        let mut reach: HashMap<TextId, Range<usize>> = HashMap::default();
        for Candidate { text, words, .. } in regions.iter().flat_map(|region| region.iter().take(2 * misses)) {
            reach.entry(*text).and_modify(|all| all.end = all.end.max(words.end)).or_insert(words.clone());
        }
        let fullness = vec![0; self.text().words.len()];
        let (aligned, templates) = Default::default();
        let mut search = Search { check: self, archive, task, reach, aligned, templates, fullness };

        let mut sure =
            runs.into_iter().map(|(text, evidence)| search.lead(text, evidence)).collect::<Result<Vec<_>>>()?;
        let mut likely = HashMap::default();
        for candidate in regions.iter().flat_map(|region| region.iter().take(misses)) {
            likely.insert(candidate.text, search.lead(candidate.text, vec![candidate.words.clone()])?);
        }
        let mut all: Vec<&Lead> = sure.iter().chain(likely.values()).collect();
        all.sort_by_key(|lead| lead.text);
        all.into_iter().try_for_each(|lead| search.try_as_template(lead))?;

        sure.sort_by(|a, b| a.holders.first().map(age_of).cmp(&b.holders.first().map(age_of)));
        sure.into_iter().try_for_each(|lead| search.align(lead).map(drop))?;
        for region in &regions {
            let mut left = misses;
            for candidate in region {
                if left == 0 {
                    break;
                }
                let missed = match search.aligned.get(&candidate.text) {
                    Some((true, _)) => false,
                    Some((false, tried))
                        if tried.start <= candidate.words.start && candidate.words.end <= tried.end =>
                    {
                        true
                    }
                    _ => {
                        let evidence = vec![candidate.words.clone()];
                        let lead = match likely.remove(&candidate.text) {
                            Some(lead) => Lead { evidence, ..lead },
                            None => search.lead(candidate.text, evidence)?,
                        };
                        search.align(lead)? == Some(false)
                    }
                };
                left -= usize::from(missed);
            }
        }
        Ok(())
    }
}

fn is_template(holder: &api::Document) -> bool {
    holder.metadata.as_ref().is_some_and(|metadata| metadata.role() == api::Role::Template)
}

impl Search<'_> {
    fn lead(&self, text: TextId, evidence: Vec<Range<usize>>) -> Result<Lead> {
        self.task.proceed()?;
        let mut holders = self.archive.store.holders(text)?;
        holders.retain(|holder| !(self.archive.is_itself)(holder));
        Ok(Lead { text, holders, evidence })
    }

    fn try_as_template(&mut self, lead: &Lead) -> Result<()> {
        if let Some(template) = lead.holders.iter().find(|holder| is_template(holder))
            && self.check.sets_aside(SetAsideReason::Template)
            && self.templates.insert(lead.text)
            && let Some(text) = self.archive.store.text(lead.text)?
        {
            self.task.proceed()?;
            self.check.add_template(template.clone(), &Analysed::new(text));
        }
        Ok(())
    }

    fn focus<'r>(&self, evidence: impl Iterator<Item = &'r Range<usize>>) -> Range<usize> {
        let (start, end) =
            evidence.fold((usize::MAX, 0), |(start, end), words| (start.min(words.start), end.max(words.end)));
        let margin = if self.fullness.len() <= WHOLE_WORDS { WHOLE_WORDS } else { FOCUS_WORDS };
        start.saturating_sub(margin)..(end + margin).min(self.fullness.len())
    }

    /// Whether the text shares a passage, or nothing if there was no need to look.
    fn align(&mut self, Lead { text, mut holders, evidence }: Lead) -> Result<Option<bool>> {
        self.task.proceed()?;
        let options = &self.check.options;
        holders.retain(|holder| options.sources.as_ref().is_none_or(|filter| filter.selects(holder)));
        if holders.is_empty() || (self.check.sets_aside(SetAsideReason::Template) && holders.iter().any(is_template)) {
            return Ok(None);
        }
        if evidence
            .iter()
            .all(|words| self.fullness[words.clone()].iter().all(|&full| usize::from(full) >= MOST_HOLDERS))
        {
            self.check.sources_cut = true;
            return Ok(None);
        }
        if holders.len() > MOST_HOLDERS {
            // Drafts go first, so that the cut cannot take the only holder that counts.
            holders.sort_by_key(|holder| self.check.is_draft(holder));
            holders.truncate(MOST_HOLDERS);
            self.check.sources_cut = true;
        }
        // The text may have been deleted since the snapshot was taken.
        let Some(source) = self.archive.store.text(text)? else { return Ok(None) };

        let source = Analysed::new(source);
        let near = self.focus(evidence.iter());
        let mut matches = self.check.submission.align(&source, near.clone());
        // Most candidates share nothing, so only a source is aligned with every place that points to it.
        let wide = self.focus(evidence.iter().chain(self.reach.get(&text)));
        if wide != near && matches.iter().any(|found| found.counts) {
            matches = self.check.submission.align(&source, wide);
        }
        let counting = holders
            .iter()
            .filter(|holder| !self.check.is_draft(holder) && !options.exclude_document_ids.contains(&holder.id))
            .count();
        let shared = self.check.add_matches(holders, &source, matches);
        self.aligned.insert(text, (shared, near));

        let phrase_weight = MOST_HOLDERS.div_ceil(MOST_PHRASE_HOLDERS * self.check.basis.stock_phrase_holders as usize);
        for found in
            self.check.findings.last().filter(|_| shared && counting > 0).iter().flat_map(|finding| &finding.passages)
        {
            let dispensable =
                found.words.len() <= LONGEST_STOCK_PHRASE || self.check.zones.reason(found.words.start).is_some();
            let weight = if dispensable { phrase_weight } else { counting } as u16;
            self.fullness[found.words.clone()].iter_mut().for_each(|full| *full = full.saturating_add(weight));
        }
        Ok(Some(shared))
    }
}
