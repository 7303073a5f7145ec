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
use crate::matching::align::{Alignment, CERTAIN_RUN, Submission};
use crate::matching::text::Analysed;
use crate::model::{Task, TextId, parallel};

/// How many of a region's candidates are tried. Drafts, quotations and copies of each other use up none of that.
const TRIES_A_REGION: usize = 6;
/// A short submission has few regions, and may try this many candidates in all.
const FEWEST_TRIES: usize = 64;
/// A text is first aligned only this far on each side of the index's evidence. Most go no further.
const NEAR_WORDS: usize = 100;
/// A text that matches there is aligned again, with the whole of a submission up to this long.
const WHOLE_WORDS: usize = 4_000;
/// In a longer one, the second look goes this far on each side of what matched.
const FAR_WORDS: usize = 700;
/// This many texts at a time are aligned ahead of their turn, on all free cores, until they have this many words.
const ALIGNED_AHEAD: usize = 96;
const WORDS_AHEAD: usize = 1_000_000;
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

/// Where the index saw each text's words, over all regions.
#[derive(Default)]
struct Reach(HashMap<TextId, Vec<Range<usize>>>);

impl Reach {
    fn align(&self, submission: &Submission, lead: &Lead, source: &Analysed) -> Alignment {
        let words = submission.text.words.len();
        let around = |place: &Range<usize>, margin| place.start.saturating_sub(margin)..words.min(place.end + margin);
        let places = lead.evidence.iter().chain(self.0.get(&lead.text).into_iter().flatten());
        let near = merged(places.map(|place| around(place, NEAR_WORDS)));
        // A shared run makes a match certain.
        let first = (!lead.sure).then(|| submission.align(source, &near));
        let matched = first.iter().flat_map(|first| &first.matches).map(|found| &found.here);
        let matched = matched.chain(lead.evidence.iter().filter(|_| lead.sure));
        let margin = if words <= WHOLE_WORDS { WHOLE_WORDS } else { FAR_WORDS };
        let far = merged(matched.map(|place| around(place, margin)).chain(near.iter().cloned()));
        first.filter(|_| near == far).unwrap_or_else(|| submission.align(source, &far))
    }
}

struct Search<'a> {
    check: &'a mut Check,
    archive: &'a Archive<'a>,
    task: &'a Task,
    reach: Reach,
    /// Texts that were aligned ahead of their turn.
    ahead: HashMap<TextId, (Analysed, Alignment)>,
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
        if !archive.index.can_look_up(self.text().text()) {
            let explanation = "Its Thai, Lao, Khmer or Burmese, or its Arabic or Hebrew with marks, cannot be looked \
                               up in the old index. Check it again once `corpusd reindex` has finished.";
            self.coverage.miss(api::FlagKind::IndexOutdated, explanation.to_owned());
        }
        let runs = archive.index.run_candidates(self.text().terms(), task)?;
        let regions = archive.index.rewrite_candidates(&self.text().words, task)?;
        let tries = TRIES_A_REGION.max(FEWEST_TRIES / regions.len().max(1));

        task.enter(Stage::Aligning)?;
        let mut reach = Reach::default();
        for Candidate { text, words, .. } in regions.iter().flat_map(|region| region.iter().take(2 * tries)) {
            reach.0.entry(*text).or_default().push(words.clone());
        }
        let fullness = vec![0; self.text().words.len()];
        let (ahead, tried, templates, wordings) = Default::default();
        let most_holders = Some(self.options.max_holders as usize)
            .filter(|&most| most > 0)
            .unwrap_or(LISTED_HOLDERS)
            .min(MOST_HOLDERS);
        let mut to_skip = self.options.skip_holders as usize;
        let mut search =
            Search { check: self, archive, task, reach, ahead, tried, templates, wordings, fullness, most_holders };

        let mut sure = search.leads(runs)?;
        let tops =
            regions.iter().flat_map(|region| region.iter().take(tries)).map(|candidate| (candidate.text, Vec::new()));
        let likely = search.leads(Vec::from_iter(BTreeMap::from_iter(tops)))?;
        let mut likely: HashMap<TextId, Lead> = likely.into_iter().map(|lead| (lead.text, lead)).collect();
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
        for regions in regions.chunks(ALIGNED_AHEAD / TRIES_A_REGION) {
            let tops = regions.iter().flat_map(|region| region.iter().take(tries));
            search.align_ahead(tops.filter_map(|candidate| likely.get(&candidate.text)))?;
            regions.iter().try_for_each(|region| search.try_region(region, tries, &mut likely))?;
        }
        Ok(())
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

    /// An alignment does not depend on the texts before it, so this changes no result.
    fn align_ahead<'l>(&mut self, leads: impl Iterator<Item = &'l Lead>) -> Result<()> {
        let is_open = |lead: &&Lead| {
            !(lead.holders.is_empty() || self.tried.contains_key(&lead.text) || lead.sure && self.is_full(lead))
        };
        let open = BTreeMap::from_iter(leads.filter(is_open).map(|lead| (lead.text, lead)));
        self.ahead.clear();
        self.ahead = self.aligned(open.into_values())?;
        Ok(())
    }

    /// The first text, and as many more as `WORDS_AHEAD` allows. One may have been deleted since the snapshot was taken.
    fn aligned<'l>(&self, leads: impl Iterator<Item = &'l Lead>) -> Result<HashMap<TextId, (Analysed, Alignment)>> {
        let (reach, submission, task, mut words) = (&self.reach, &self.check.submission, self.task, 0);
        let texts = leads.map_while(|lead| {
            let text = (words < WORDS_AHEAD).then(|| self.archive.store.stored_text(lead.text))?;
            words += text.iter().flatten().map(|text| text.words).sum::<usize>();
            Some((lead, text))
        });
        let texts = texts.filter_map(|(lead, text)| Some((lead, text.transpose()?)));
        let aligned = parallel::map(texts, |(lead, text)| {
            task.proceed()?;
            let source = Analysed::new(text?.unpack()?);
            let alignment = reach.align(submission, lead, &source);
            Ok((lead.text, (source, alignment)))
        });
        aligned.into_iter().collect()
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
