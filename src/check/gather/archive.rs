//! Chooses which of the archive's texts a check aligns, and in what order.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Part;
use crate::api::{self, Stage};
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
const LISTED_HOLDERS: usize = 500;
/// The most that a request can ask for.
const MOST_HOLDERS: usize = 1_000;
/// The same for a phrase, as a multiple of the number that makes it a stock phrase.
const MOST_PHRASE_HOLDERS: usize = 5;

/// What a check reads of the corpus.
pub struct Archive<'a> {
    pub index: &'a Snapshot,
    pub store: &'a StoreReader,
    /// The documents that are the submission itself.
    pub is_itself: &'a dyn Fn(&api::Document) -> bool,
    /// The documents that can be sources, besides what the request's filter says.
    pub admits: &'a dyn Fn(&api::Document) -> bool,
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
    /// For each word, how full its list of holders is; `most_holders` is full.
    fullness: Vec<u16>,
    most_holders: usize,
}

impl Check {
    /// Adds the archive's templates, and then its sources.
    pub fn search(&mut self, archive: &Archive, task: &Task) -> Result<()> {
        task.enter(Stage::Searching)?;
        let recipe = archive.index.recipe();
        self.basis.schema_version = recipe.schema_version;
        self.basis.guaranteed_run = self.basis.guaranteed_run.max(recipe.guaranteed_run);
        (self.basis.texts, self.basis.sequence) = (archive.index.texts(), archive.store.counters()?.sequence);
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
        let most_holders = Some(self.options.max_holders as usize)
            .filter(|&most| most > 0)
            .unwrap_or(LISTED_HOLDERS)
            .min(MOST_HOLDERS);
        let mut to_skip = self.options.skip_holders as usize;
        let mut search =
            Search { check: self, archive, task, reach, tried, templates, wordings, fullness, most_holders };

        let mut sure = search.leads(runs)?;
        let tops =
            regions.iter().flat_map(|region| region.iter().take(tries)).map(|candidate| (candidate.text, Vec::new()));
        let likely = search.leads(Vec::from_iter(BTreeMap::from_iter(tops)))?;
        let mut likely: HashMap<TextId, Lead> = likely.into_iter().map(|lead| (lead.text, lead)).collect();
        let mut all: Vec<&Lead> = sure.iter().chain(likely.values()).collect();
        all.sort_by_key(|lead| lead.text);
        all.into_iter().try_for_each(|lead| search.try_as_template(lead))?;

        sure.sort_by(|a, b| a.holders.first().map(age_of).cmp(&b.holders.first().map(age_of)));
        for mut lead in sure {
            let skipped = lead.holders.drain(..to_skip.min(lead.holders.len())).count();
            to_skip -= skipped;
            if skipped > 0 && lead.holders.is_empty() {
                search.pass_over(lead.text);
            }
            search.align(lead, false)?;
        }
        regions.iter().try_for_each(|region| search.try_region(region, tries, &mut likely))
    }
}

impl Search<'_> {
    /// `texts` are in the order of their ids, each with the places of its shared runs.
    fn leads(&self, texts: Vec<(TextId, Vec<Range<usize>>)>) -> Result<Vec<Lead>> {
        self.task.proceed()?;
        let holders = self.archive.store.holders_of(&Vec::from_iter(texts.iter().map(|(text, _)| *text)))?;
        let mut holders = holders.into_iter().filter(|(holder, _)| !(self.archive.is_itself)(holder)).peekable();
        let lead = |(text, evidence): (TextId, Vec<Range<usize>>)| {
            let own = std::iter::from_fn(|| holders.next_if(|(_, held)| *held == text)).map(|(holder, _)| holder);
            Lead { text, holders: own.collect(), sure: !evidence.is_empty(), evidence }
        };
        Ok(texts.into_iter().map(lead).collect())
    }

    /// It is not aligned, and uses up no try.
    fn pass_over(&mut self, text: TextId) {
        self.tried.insert(text, Tried { echoed: vec![self.check.everything()], bystander: false });
    }

    fn try_as_template(&mut self, lead: &Lead) -> Result<()> {
        if let Some(template) = lead.holders.iter().find(|holder| self.check.is_template(holder))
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
                for lead in
                    known.remove(text).map_or_else(|| self.leads(vec![(*text, Vec::new())]), |lead| Ok(vec![lead]))?
                {
                    self.align(Lead { evidence: vec![words.clone()], ..lead }, bystanders < tries)?;
                }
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
        let is_selected = |holder: &api::Document| {
            self.check.replaces.contains(&holder.id)
                || ((self.archive.admits)(holder) && filter.is_none_or(|filter| filter.selects(holder)))
        };
        let bystander = !holders.iter().any(is_selected);
        holders.retain(|holder| if bystander { wants_rivals } else { is_selected(holder) });
        // A customer can send a past essay as a brief. That essay is then still aligned, so that the report can say so.
        let is_general = |holder: &api::Document| {
            self.check.is_template(holder) && holder.metadata.as_ref().is_some_and(|known| known.order_id.is_empty())
        };
        if holders.iter().any(is_general) {
            return Ok(());
        }
        holders.retain(|holder| !self.check.is_template(holder));
        if holders.is_empty() {
            return Ok(());
        }
        // The index's evidence for a rewrite strays a little beyond it. A shared run is exact.
        let is_full = |words: &Range<usize>| {
            let open =
                self.fullness[words.clone()].iter().filter(|&&full| usize::from(full) < self.most_holders).count();
            open <= if sure { 0 } else { words.len() / 3 }
        };
        if evidence.iter().all(is_full) {
            self.check.evidence.unlisted += if sure { holders.len() } else { 0 };
            self.pass_over(text);
            return Ok(());
        }
        if holders.len() > self.most_holders {
            // Drafts go first, so that the cut cannot take the only holder that counts.
            holders.sort_by_key(|holder| self.check.is_draft(holder));
            self.check.evidence.unlisted += holders.drain(self.most_holders..).count() * usize::from(!bystander);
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
        let phrase_weight = self.most_holders.div_ceil(MOST_PHRASE_HOLDERS * check.basis.stock_phrase_holders as usize);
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
