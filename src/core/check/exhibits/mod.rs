//! Evidence beyond the wording: who else cites the submission's works, and who else shows its figures.
//!
//! Both are weighed by rarity, as words are. What many orders have, or the order itself was given, tells of nothing.

mod leads;
mod search;
mod thumbnails;

use std::sync::Arc;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Check;
use crate::api;
use crate::matching::exhibits::figures::{self, BANDS};
use crate::matching::exhibits::works::{Cited, Works};
use crate::matching::text::Analysed;
use crate::matching::text::citations::Bibliography;
use crate::model::{Extracted, Figure};

/// Fewer shared works are what two honest writers on one subject find.
const FEWEST_WORKS: usize = 4;
/// A work or a figure that this many unrelated documents have is a set reading or a logo.
const COMMON_VOICES: usize = 4;
/// In a large archive that takes one more for each so many texts.
const TEXTS_A_VOICE: usize = 10_000;

#[derive(Clone, Default)]
pub struct Exhibits {
    works: Arc<Works>,
    bands: Vec<[u32; BANDS]>,
    /// Who else has each work, and each figure.
    citers: Vec<Voices>,
    showers: Vec<Voices>,
    /// The order's brief, templates and materials.
    given: Vec<Arc<Extracted>>,
    sharers: Vec<Sharer>,
    /// The index that was searched has an older schema.
    is_unsearched: bool,
}

/// The unrelated documents that have something.
#[derive(Clone, Default)]
struct Voices {
    heard: HashSet<u64>,
    /// The index has too many to list.
    are_countless: bool,
}

/// Another text that has some of the submission's works or figures.
#[derive(Clone)]
struct Sharer {
    /// The documents that hold it and can be sources, oldest first.
    holders: Vec<api::Document>,
    text: Arc<Extracted>,
    /// How many works it cites.
    listed: usize,
    /// The submission's works, by their places, each with its counterpart.
    works: Vec<(usize, Cited)>,
    /// The places of twins among the figures of each.
    figures: Vec<(usize, usize)>,
}

impl Voices {
    /// The documents of one author, or else of one order, have one voice.
    fn hear(&mut self, document: &api::Document) {
        let known =
            document.metadata.iter().flat_map(|known| [("author", &known.author_id), ("order", &known.order_id)]);
        let mut names = known.chain([("id", &document.id), ("path", &document.path), ("url", &document.url)]);
        self.heard.insert(xxh3_64(format!("{:?}", names.find(|(_, name)| !name.is_empty())).as_bytes()));
    }

    fn are_many(&self, texts: u32) -> bool {
        self.are_countless || self.heard.len() >= COMMON_VOICES + texts as usize / TEXTS_A_VOICE
    }
}

impl Exhibits {
    pub fn of(text: &Analysed) -> Self {
        let works = Some(Works::of(text.bibliography())).filter(|works| works.all.len() >= FEWEST_WORKS);
        let (works, figures) = (Arc::new(works.unwrap_or_default()), &text.extracted.figures);
        Self {
            citers: vec![Voices::default(); works.all.len()],
            showers: vec![Voices::default(); figures.len()],
            bands: figures.iter().map(figures::keys).collect(),
            works,
            ..Self::default()
        }
    }

    fn is_empty(&self) -> bool {
        self.works.all.is_empty() && self.bands.is_empty()
    }

    /// The order was given this text, so what it names or shows is nobody's own.
    pub fn give(&mut self, text: &Arc<Extracted>) {
        if !self.is_empty() {
            self.given.push(Arc::clone(text));
        }
    }

    /// For each of the submission's figures that has a twin among `others`, the places of both.
    fn twins(&self, own: &[Figure], others: &[Figure]) -> Vec<(usize, usize)> {
        let bands = Vec::from_iter(others.iter().filter(|_| !own.is_empty()).map(figures::keys));
        let twin = |at: usize| {
            let is_near = |other: &usize| self.bands[at].iter().zip(&bands[*other]).any(|(a, b)| a == b);
            (0..bands.len()).filter(is_near).find(|&other| figures::are_twins(&own[at], &others[other]))
        };
        (0..own.len()).filter_map(|at| Some((at, twin(at)?))).collect()
    }
}

impl Check {
    /// Whether the document is a brief, a template or material that this order was given.
    fn is_given(&self, document: &api::Document) -> bool {
        let is_sent = document.origin() == api::Origin::Request;
        self.is_template(document)
            || document.metadata.as_ref().is_some_and(|known| {
                !known.is_work() && known.order_id == self.basis.order_id && (is_sent || !known.order_id.is_empty())
            })
    }

    /// Whether it may be the submission's own earlier work, which tells nothing of others.
    fn is_own(&self, document: &api::Document) -> bool {
        let order = document.metadata.as_ref().map_or("", |known| &known.order_id);
        self.is_draft(document) || self.is_own_order(order) && self.sets_aside(api::SetAsideReason::SameOrder)
    }

    /// Notes what a text shares with the submission. Only the holders that `admits` can be leads.
    pub(super) fn compare_exhibits(
        &mut self,
        holders: &[api::Document],
        text: &Arc<Extracted>,
        admits: &dyn Fn(&api::Document) -> bool,
    ) {
        if self.exhibits.is_empty() {
            return;
        }
        if holders.iter().any(|holder| self.is_given(holder)) {
            return self.exhibits.give(text);
        }
        let others = Vec::from_iter(holders.iter().filter(|holder| !self.is_own(holder)));
        let Some(&first) = others.first() else { return };
        let exhibits = &mut self.exhibits;
        let theirs = if exhibits.works.all.is_empty() { Works::default() } else { Works::of(&Bibliography::of(text)) };
        let listed = theirs.all.len();
        let mut works =
            Vec::from_iter(theirs.all.into_iter().filter_map(|own| Some((exhibits.works.find(&own.keys)?, own))));
        works.sort_by_key(|(at, _)| *at);
        works.dedup_by_key(|(at, _)| *at);
        let figures = exhibits.twins(&self.submission.text.extracted.figures, &text.figures);
        works.iter().for_each(|(at, _)| exhibits.citers[*at].hear(first));
        figures.iter().for_each(|(at, _)| exhibits.showers[*at].hear(first));
        let is_source =
            |holder: &&api::Document| admits(holder) && !self.options.exclude_document_ids.contains(&holder.id);
        let holders = Vec::from_iter(others.into_iter().filter(is_source).cloned());
        if !holders.is_empty() && (works.len() >= FEWEST_WORKS || !figures.is_empty()) {
            exhibits.sharers.push(Sharer { holders, text: Arc::clone(text), listed, works, figures });
        }
    }
}
