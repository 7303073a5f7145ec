//! Chooses which of the archive's texts a check aligns, and in what order.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Part;
use super::holdings::Holdings;
use super::reach::{Lead, Reach};
use crate::api::{self, Stage};
use crate::archive::index::{Candidate, Snapshot};
use crate::archive::store::StoreReader;
use crate::check::Check;
use crate::check::order::age_of;
use crate::error::Result;
use crate::matching::align::{Alignment, CERTAIN_RUN};
use crate::matching::text::Analysed;
use crate::model::numerals::count;
use crate::model::{Task, TextId};

/// How many of a region's candidates are tried. Drafts, quotations and copies of each other use up none of that.
const TRIES_A_REGION: usize = 6;
/// A short submission has few regions, and may try this many candidates in all, if they score above chance.
const FEWEST_TRIES: usize = 64;
/// This many texts at a time are aligned ahead of their turn, on all free cores.
const ALIGNED_AHEAD: usize = 96;
/// A run that this many texts hold says little about any one of them.
const CROWD: usize = 4;
/// Once this many documents hold some words, further holders of only those words are not listed.
const LISTED_HOLDERS: usize = 500;
/// The most that a request can ask for.
const MOST_HOLDERS: usize = 1_000;
/// The same for a phrase, as a multiple of the number that makes it a stock phrase.
const MOST_PHRASE_HOLDERS: usize = 5;
/// The same for a library, where thousands of articles can share a sentence. It is a multiple of that number too.
const MOST_LIBRARY_HOLDERS: usize = 2;

/// What a check reads of the corpus, or of a library.
pub struct Archive<'a, S = StoreReader> {
    pub index: &'a Snapshot,
    pub store: &'a S,
    /// The documents that are the submission itself.
    pub is_itself: &'a dyn Fn(&api::Document) -> bool,
    /// The documents that can be sources, besides what the request's filter says.
    pub admits: &'a dyn Fn(&api::Document) -> bool,
}

/// What came of trying a text.
#[derive(Clone, Default)]
struct Tried {
    /// The submission's words on which it adds no voice: it quotes them, or says what an earlier text said.
    echoed: Vec<Range<usize>>,
    bystander: bool,
}

struct Search<'a, S> {
    check: &'a mut Check,
    archive: &'a Archive<'a, S>,
    task: &'a Task,
    reach: Reach<'a, S>,
    /// Texts that were aligned ahead of their turn.
    ahead: HashMap<TextId, (Analysed, Alignment)>,
    tried: HashMap<TextId, Tried>,
    templates: HashSet<TextId>,
    /// The long runs of words that the texts so far have where they resemble the submission.
    wordings: HashSet<u64>,
    /// For each word, how full its list of holders is; `most_holders` is full.
    fullness: Vec<u16>,
    most_holders: usize,
    /// The drafts that were passed over, since the report is not to list them.
    drafts: Vec<Lead>,
}

impl Check {
    /// Adds the archive's templates, and then its sources.
    pub fn search(&mut self, archive: &Archive, task: &Task) -> Result<()> {
        task.enter(Stage::Searching)?;
        let recipe = archive.index.recipe();
        self.basis.schema_version = recipe.schema_version;
        self.basis.guaranteed_run = self.basis.guaranteed_run.max(recipe.guaranteed_run);
        let counters = archive.store.counters()?;
        (self.basis.texts, self.basis.documents) = (archive.index.texts(), counters.documents);
        self.basis.sequence = counters.sequence;
        self.learn_order(archive, task)?;
        let alike = self.search_exhibits(archive, task)?;
        self.search_in(archive, &alike, task)
    }

    /// `alike` are texts to align whether or not their wording leads to them.
    pub(super) fn search_in<S: Holdings>(&mut self, archive: &Archive<S>, alike: &[TextId], task: &Task) -> Result<()> {
        let mut runs = BTreeMap::from_iter(archive.index.run_candidates(self.text().terms(), task)?);
        alike.iter().for_each(|&text| _ = runs.entry(text).or_insert_with(|| vec![self.everything()]));
        let runs = Vec::from_iter(runs);
        let regions = archive.index.rewrite_candidates(&self.text().words, S::IS_LIBRARY, task)?;
        let tries = TRIES_A_REGION.max(FEWEST_TRIES / regions.len().max(1));

        // A deep rewrite may score no more than chance does, and so may its rivals.
        let (least, always) = (archive.index.chance_score(), tries.min(TRIES_A_REGION));
        let worth_trying = |all: &[Candidate]| all.partition_point(|one| one.score >= least).max(always).min(all.len());
        let promising = Vec::from_iter(regions.iter().map(|all| &all[..worth_trying(all)]));

        task.enter(Stage::Aligning)?;
        let mut reach = Reach::new(archive.index, archive.store);
        for Candidate { text, words, .. } in regions.iter().flat_map(|region| region.iter().take(2 * tries)) {
            reach.add(*text, words.clone());
        }
        let fullness = vec![0; self.text().words.len()];
        let (ahead, tried, templates, wordings, drafts) = Default::default();
        let most_holders = Some(self.options.max_holders as usize)
            .filter(|&most| most > 0)
            .unwrap_or(LISTED_HOLDERS)
            .min(if S::IS_LIBRARY {
                MOST_LIBRARY_HOLDERS * self.basis.stock_phrase_holders as usize
            } else {
                MOST_HOLDERS
            });
        let asked_to_skip = if S::IS_LIBRARY { 0 } else { self.options.skip_holders as usize };
        let mut to_skip = asked_to_skip;
        let mut search = Search {
            check: self,
            archive,
            task,
            reach,
            ahead,
            tried,
            templates,
            wordings,
            fullness,
            most_holders,
            drafts,
        };

        let mut sure = search.leads(runs)?;
        mark_crowded(&mut sure);
        let likely = search.tops(&promising, tries)?;
        let mut all: Vec<&Lead> = sure.iter().chain(likely.values()).collect();
        all.sort_by_key(|lead| lead.text);
        all.into_iter().try_for_each(|lead| search.try_as_template(lead))?;

        sure.sort_by(|a, b| a.holders.first().map(age_of).cmp(&b.holders.first().map(age_of)));
        let mut sure = sure.into_iter();
        while sure.len() > 0 {
            search.align_ahead(sure.as_slice().iter().take(ALIGNED_AHEAD))?;
            for mut lead in sure.by_ref().take(ALIGNED_AHEAD) {
                let skipped = lead.holders.drain(..to_skip.min(lead.holders.len())).count();
                to_skip -= skipped;
                if skipped > 0 && lead.holders.is_empty() {
                    search.pass_over(lead.text);
                }
                search.align(lead, false)?;
            }
        }
        if let skipped @ 1.. = asked_to_skip - to_skip {
            let explanation =
                format!("This is a further page of holders: it passes over {}.", count(skipped, "document"));
            search.check.coverage.miss(api::FlagKind::ReportCut, explanation);
        }
        search.try_regions(&promising, tries, likely)?;
        search.align_first_drafts()
    }
}

fn mark_crowded(leads: &mut [Lead]) {
    let mut holders = HashMap::<usize, usize>::default();
    leads.iter().flat_map(|lead| &lead.evidence).for_each(|run| *holders.entry(run.start).or_default() += 1);
    for lead in leads {
        lead.crowded = lead.evidence.iter().all(|run| holders[&run.start] >= CROWD);
    }
}

impl<S: Holdings> Search<'_, S> {
    /// `texts` are in the order of their ids, each with the places of its shared runs.
    fn leads(&self, texts: Vec<(TextId, Vec<Range<usize>>)>) -> Result<Vec<Lead>> {
        self.task.proceed()?;
        let holders = self.archive.store.holders_of(&Vec::from_iter(texts.iter().map(|(text, _)| *text)))?;
        let mut holders = holders.into_iter().filter(|(holder, _)| !(self.archive.is_itself)(holder)).peekable();
        let lead = |(text, evidence): (TextId, Vec<Range<usize>>)| {
            let own = std::iter::from_fn(|| holders.next_if(|(_, held)| *held == text)).map(|(holder, _)| holder);
            Lead { text, holders: own.collect(), sure: !evidence.is_empty(), crowded: false, evidence }
        };
        Ok(texts.into_iter().map(lead).collect())
    }

    /// The best few of each region that have not been tried.
    fn tops(&self, regions: &[&[Candidate]], tries: usize) -> Result<HashMap<TextId, Lead>> {
        let texts = regions.iter().flat_map(|region| region.iter().take(tries)).map(|candidate| candidate.text);
        let untried = texts.filter(|text| !self.tried.contains_key(text)).map(|text| (text, Vec::new()));
        let leads = self.leads(Vec::from_iter(BTreeMap::from_iter(untried)))?;
        Ok(leads.into_iter().map(|lead| (lead.text, lead)).collect())
    }

    fn try_regions(&mut self, regions: &[&[Candidate]], tries: usize, mut tops: HashMap<TextId, Lead>) -> Result<()> {
        for regions in regions.chunks(ALIGNED_AHEAD / TRIES_A_REGION) {
            let best = regions.iter().flat_map(|region| region.iter().take(tries));
            self.align_ahead(best.filter_map(|candidate| tops.get(&candidate.text)))?;
            regions.iter().try_for_each(|region| self.try_region(region, tries, &mut tops))?;
        }
        Ok(())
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

    /// An alignment does not depend on the texts before it, so this changes no result.
    fn align_ahead<'l>(&mut self, leads: impl Iterator<Item = &'l Lead>) -> Result<()> {
        let is_open = |lead: &&Lead| {
            !(lead.holders.is_empty()
                || self.is_unlisted(&lead.holders)
                || self.tried.contains_key(&lead.text)
                || lead.sure && self.is_full(lead))
        };
        let open = BTreeMap::from_iter(leads.filter(is_open).map(|lead| (lead.text, lead)));
        self.ahead.clear();
        self.ahead = self.aligned(open.into_values())?;
        Ok(())
    }

    fn aligned<'l>(&self, leads: impl Iterator<Item = &'l Lead>) -> Result<HashMap<TextId, (Analysed, Alignment)>> {
        self.reach.aligned(&self.check.submission, leads, self.task)
    }

    fn is_unlisted(&self, holders: &[api::Document]) -> bool {
        !self.check.lists_drafts && holders.iter().all(|holder| self.check.is_draft(holder))
    }

    /// Aligns the drafts that were passed over, oldest first, while one may have held some source's words before it.
    fn align_first_drafts(mut self) -> Result<()> {
        let mut drafts = std::mem::take(&mut self.drafts);
        drafts.sort_by_cached_key(|lead| self.check.held_since(&lead.holders));
        for lead in drafts {
            if self.check.held_since(&lead.holders).is_some_and(|since| self.check.has_later_source(since))
                && let Some((draft, alignment)) = self.aligned(std::iter::once(&lead))?.remove(&lead.text)
            {
                self.check.gather(lead.holders, false, &draft, alignment);
            }
        }
        Ok(())
    }

    /// Whether enough documents hold the words that led to a text.
    fn is_full(&self, lead: &Lead) -> bool {
        lead.evidence.iter().all(|words| {
            let open =
                self.fullness[words.clone()].iter().filter(|&&full| usize::from(full) < self.most_holders).count();
            // The index's evidence for a rewrite strays a little beyond it. A shared run is exact.
            open <= if lead.sure { 0 } else { words.len() / 3 }
        })
    }

    fn align(&mut self, mut lead: Lead, wants_rivals: bool) -> Result<()> {
        self.task.proceed()?;
        let (text, mut holders) = (lead.text, std::mem::take(&mut lead.holders));
        let filter = self.check.options.sources.as_ref().filter(|_| !S::IS_LIBRARY);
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
        if self.is_unlisted(&holders) {
            self.drafts.extend((!bystander).then_some(Lead { holders, ..lead }));
            self.pass_over(text);
            return Ok(());
        }
        if self.is_full(&lead) {
            self.check.evidence.unlisted += if lead.sure { holders.len() } else { 0 };
            self.pass_over(text);
            return Ok(());
        }
        if holders.len() > self.most_holders {
            // Drafts go first, so that the cut cannot take the only holder that counts.
            holders.sort_by_key(|holder| self.check.is_draft(holder));
            self.check.evidence.unlisted += holders.drain(self.most_holders..).count() * usize::from(!bystander);
        }
        let aligned = match self.ahead.remove(&text) {
            None => self.aligned(std::iter::once(&lead))?.remove(&text),
            ahead => ahead,
        };
        let Some((source, alignment)) = aligned else { return Ok(()) };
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
