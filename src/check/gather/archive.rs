//! Chooses which of the archive's texts a check aligns, and in what order.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Part;
use crate::api::{self, SetAsideReason, Stage};
use crate::archive::index::{Candidate, Snapshot};
use crate::archive::store::StoreReader;
use crate::check::Check;
use crate::check::order::age_of;
use crate::check::zones::merged;
use crate::error::Result;
use crate::matching::align::{Alignment, CERTAIN_RUN};
use crate::matching::text::Analysed;
use crate::model::{Task, TextId};

/// How many of a region's candidates are tried. Drafts, quotations and copies of each other use up none of that.
const TRIES_A_REGION: usize = 6;
/// A short submission has few regions, and may try this many candidates in all.
const FEWEST_TRIES: usize = 64;
/// A text is first aligned only this far on each side of the index's evidence. Most go no further.
const NEAR_WORDS: usize = 100;
/// A text that matches there is aligned again, with the whole of a submission up to this long.
const WHOLE_WORDS: usize = 4_000;
/// In a longer one, the second look goes this far on each side.
const FAR_WORDS: usize = 700;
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
    /// The evidence is a shared run.
    sure: bool,
}

/// What came of trying a text.
#[derive(Clone, Default)]
struct Tried {
    /// The submission's words on which it adds no voice: it quotes them, or says what an earlier text said.
    echoed: Vec<Range<usize>>,
    bystander: bool,
}

struct Search<'a> {
    check: &'a mut Check,
    archive: &'a Archive<'a>,
    task: &'a Task,
    /// Where the index saw each text's words, over all regions.
    reach: HashMap<TextId, Vec<Range<usize>>>,
    tried: HashMap<TextId, Tried>,
    templates: HashSet<TextId>,
    /// The long runs of words that the texts so far have where they resemble the submission.
    wordings: HashSet<u64>,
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
        let regions = archive.index.rewrite_candidates(&self.text().words, task)?;
        let tries = TRIES_A_REGION.max(FEWEST_TRIES / regions.len().max(1));

        task.enter(Stage::Aligning)?;
        let mut reach: HashMap<TextId, Vec<Range<usize>>> = HashMap::default();
        for Candidate { text, words, .. } in regions.iter().flat_map(|region| region.iter().take(2 * tries)) {
            reach.entry(*text).or_default().push(words.clone());
        }
        let fullness = vec![0; self.text().words.len()];
        let (tried, templates, wordings) = Default::default();
        let mut search = Search { check: self, archive, task, reach, tried, templates, wordings, fullness };

        let mut sure =
            runs.into_iter().map(|(text, evidence)| search.lead(text, evidence)).collect::<Result<Vec<_>>>()?;
        let mut likely = HashMap::default();
        for candidate in regions.iter().flat_map(|region| region.iter().take(tries)) {
            if !likely.contains_key(&candidate.text) {
                likely.insert(candidate.text, search.lead(candidate.text, Vec::new())?);
            }
        }
        let mut all: Vec<&Lead> = sure.iter().chain(likely.values()).collect();
        all.sort_by_key(|lead| lead.text);
        all.into_iter().try_for_each(|lead| search.try_as_template(lead))?;

        sure.sort_by(|a, b| a.holders.first().map(age_of).cmp(&b.holders.first().map(age_of)));
        sure.into_iter().try_for_each(|lead| search.align(lead, false))?;
        regions.iter().try_for_each(|region| search.try_region(region, tries, &mut likely))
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
        Ok(Lead { text, holders, sure: !evidence.is_empty(), evidence })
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

    /// Texts that the request rules out are tried too, as rivals, with as many tries of their own.
    fn try_region(&mut self, region: &[Candidate], tries: usize, known: &mut HashMap<TextId, Lead>) -> Result<()> {
        let (mut sources, mut bystanders) = (0, 0);
        for Candidate { text, words, .. } in region {
            if sources == tries {
                break;
            }
            if !self.tried.contains_key(text) {
                let lead = known.remove(text).map_or_else(|| self.lead(*text, Vec::new()), Ok)?;
                self.align(Lead { evidence: vec![words.clone()], ..lead }, bystanders < tries)?;
            }
            let middle = words.start.midpoint(words.end);
            match self.tried.get(text) {
                Some(tried) if tried.bystander => bystanders += 1,
                Some(tried) if !tried.echoed.iter().any(|echoed| echoed.contains(&middle)) => sources += 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn alignment(&self, text: TextId, source: &Analysed, evidence: &[Range<usize>], sure: bool) -> Alignment {
        let near = self.foci(text, evidence, NEAR_WORDS);
        let far = self.foci(text, evidence, if self.fullness.len() <= WHOLE_WORDS { WHOLE_WORDS } else { FAR_WORDS });
        // A shared run makes a match certain.
        let first = (!sure).then(|| self.check.submission.align(source, &near));
        first
            .filter(|first| first.matches.is_empty() || near == far)
            .unwrap_or_else(|| self.check.submission.align(source, &far))
    }

    /// Where rewrites of a text are looked for.
    fn foci(&self, text: TextId, evidence: &[Range<usize>], margin: usize) -> Vec<Range<usize>> {
        let words = self.fullness.len();
        let all = evidence.iter().chain(self.reach.get(&text).into_iter().flatten());
        merged(all.map(|near| near.start.saturating_sub(margin)..words.min(near.end + margin)))
    }

    fn align(&mut self, Lead { text, mut holders, evidence, sure }: Lead, wants_rivals: bool) -> Result<()> {
        self.task.proceed()?;
        let filter = self.check.options.sources.as_ref();
        let is_selected = |holder: &api::Document| filter.is_none_or(|filter| filter.selects(holder));
        let bystander = !holders.iter().any(is_selected);
        holders.retain(|holder| if bystander { wants_rivals } else { is_selected(holder) });
        if holders.is_empty() || (self.check.sets_aside(SetAsideReason::Template) && holders.iter().any(is_template)) {
            return Ok(());
        }
        let is_full =
            |words: &Range<usize>| self.fullness[words.clone()].iter().all(|&n| usize::from(n) >= MOST_HOLDERS);
        if evidence.iter().all(is_full) {
            self.check.evidence.sources_cut = true;
            return Ok(());
        }
        if holders.len() > MOST_HOLDERS {
            // Drafts go first, so that the cut cannot take the only holder that counts.
            holders.sort_by_key(|holder| self.check.is_draft(holder));
            holders.truncate(MOST_HOLDERS);
            self.check.evidence.sources_cut |= !bystander;
        }
        // The text may have been deleted since the snapshot was taken.
        let Some(source) = self.archive.store.text(text)? else { return Ok(()) };
        let source = Analysed::new(source);
        let alignment = self.alignment(text, &source, &evidence, sure);
        let found = self.check.gather(holders, bystander, &source, alignment).is_some();
        let echoed = if found { self.take_note() } else { Vec::new() };
        self.tried.insert(text, Tried { echoed, bystander });
        Ok(())
    }

    /// Counts the last finding among the holders of its words, and returns those on which it adds no voice.
    fn take_note(&mut self) -> Vec<Range<usize>> {
        let check = &*self.check;
        let Some(finding) = check.evidence.findings.last() else { return Vec::new() };
        if finding.part == Part::Draft {
            return vec![check.everything()];
        }
        let counting = finding.holders.iter().filter(|holder| !check.is_draft(holder)).count();
        let phrase_weight = MOST_HOLDERS.div_ceil(MOST_PHRASE_HOLDERS * check.basis.stock_phrase_holders as usize);
        let mut fill = |words: Range<usize>, weight: usize| {
            self.fullness[words].iter_mut().for_each(|full| *full = full.saturating_add(weight as u16));
        };
        let mut echoed = Vec::new();
        for found in finding.matches.iter().filter(|found| found.enough) {
            fill(found.here.clone(), counting);
            for run in found.exact_runs() {
                if run.len() < CERTAIN_RUN || check.zones.reason(run.start).is_some() {
                    fill(run.clone(), phrase_weight - 1);
                }
                echoed.push(run);
            }
        }
        let repeated =
            finding.traces.iter().filter(|trace| trace.wording.iter().any(|run| self.wordings.contains(run)));
        echoed.extend(repeated.map(|trace| trace.here.clone()));
        self.wordings.extend(finding.traces.iter().flat_map(|trace| &trace.wording));
        echoed
    }
}
