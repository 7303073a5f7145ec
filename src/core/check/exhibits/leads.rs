//! Says which documents share enough rare works or figures to be leads, and writes those leads.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::{FEWEST_WORKS, Sharer, thumbnails};
use crate::api::{self, LeadKind};
use crate::check::Check;
use crate::matching::exhibits::works::Cited;
use crate::matching::text::CodePoints;
use crate::model::numerals::count;
use crate::model::{ByteSpan, Figure};

/// Of each kind.
const MOST_LEADS: usize = 5;
const WORKS_SHOWN: usize = 50;
const FIGURES_SHOWN: usize = 12;
/// The rare works that two texts share must be this share of the shorter list. Each that both cite in the same order
/// counts half as much again.
const SHARED_SHARE: f32 = 0.6;
/// So many are enough in lists of any length.
const SHARED_WORKS: f32 = 24.0;

/// The length of the longest rising sequence among `turns`.
fn longest_rise(turns: impl Iterator<Item = usize>) -> usize {
    let mut ends = Vec::new();
    for turn in turns {
        let place = ends.partition_point(|&end| end < turn);
        ends.splice(place..ends.len().min(place + 1), [turn]);
    }
    ends.len()
}

/// An order's draft and its final text make one lead.
fn best_of_each_order<'a>(ranked: impl Iterator<Item = (usize, &'a Sharer)>) -> Vec<&'a Sharer> {
    let (mut ranked, mut orders) = (Vec::from_iter(ranked), HashSet::default());
    ranked.sort_by_key(|&(shared, _)| Reverse(shared));
    let is_new = |sharer: &&'a Sharer| {
        sharer.holders[0]
            .metadata
            .as_ref()
            .is_none_or(|known| known.order_id.is_empty() || orders.insert(&known.order_id))
    };
    ranked.into_iter().map(|(_, sharer)| sharer).filter(is_new).take(MOST_LEADS).collect()
}

impl Check {
    /// How many of these shared works both texts cite in the same order.
    fn in_same_order<'a>(&self, shared: impl Iterator<Item = &'a (usize, Cited)>) -> usize {
        let mut turns =
            Vec::from_iter(shared.filter_map(|(at, theirs)| self.exhibits.works.all[*at].turn.zip(theirs.turn)));
        turns.sort_unstable();
        longest_rise(turns.into_iter().map(|(_, theirs)| theirs))
    }

    /// The texts that share many of the submission's rare works, the likeliest first.
    fn citing_alike(&self) -> Vec<&Sharer> {
        let (exhibits, own) = (&self.exhibits, self.exhibits.works.all.len());
        if exhibits.sharers.iter().all(|sharer| sharer.works.len() < FEWEST_WORKS) {
            return Vec::new();
        }
        let mut is_rare = Vec::from_iter(exhibits.citers.iter().map(|voices| !voices.are_many(self.basis.texts)));
        exhibits.given.iter().flat_map(|text| exhibits.works.named_in(&text.text)).for_each(|at| is_rare[at] = false);
        best_of_each_order(exhibits.sharers.iter().filter_map(|sharer| {
            let rare = sharer.works.iter().filter(|(at, _)| is_rare[*at]);
            let (shared, in_order) = (rare.clone().count(), self.in_same_order(rare));
            // Any two lists have one work in the same order.
            let weight = shared as f32 + in_order.saturating_sub(1) as f32 / 2.0;
            let shorter = own.min(sharer.listed) - (sharer.works.len() - shared);
            let needed = SHARED_WORKS.min(SHARED_SHARE * shorter as f32);
            (shared >= FEWEST_WORKS && weight >= needed).then_some((shared + in_order, sharer))
        }))
    }

    /// The documents that are leads for their references.
    pub(in crate::check) fn sharers_of_references(&self) -> Vec<&api::Document> {
        self.citing_alike().into_iter().flat_map(|sharer| &sharer.holders).collect()
    }

    /// The leads for references, and then those for figures.
    pub(in crate::check) fn exhibit_leads(&self, points: &CodePoints) -> Vec<api::Lead> {
        let (exhibits, own) = (&self.exhibits, &self.text().extracted.figures);
        let mut is_rare = Vec::from_iter(exhibits.showers.iter().map(|voices| !voices.are_many(self.basis.texts)));
        let given = exhibits.given.iter().filter(|_| !exhibits.sharers.is_empty());
        given.flat_map(|text| exhibits.twins(own, &text.figures)).for_each(|(at, _)| is_rare[at] = false);
        let rare = |sharer: &Sharer| Vec::from_iter(sharer.figures.iter().copied().filter(|&(at, _)| is_rare[at]));
        let showing =
            exhibits.sharers.iter().map(|sharer| (rare(sharer).len(), sharer)).filter(|&(shared, _)| shared > 0);
        let figures = best_of_each_order(showing).into_iter().map(|sharer| self.figure_lead(sharer, &rare(sharer)));
        self.citing_alike().into_iter().map(|sharer| self.reference_lead(sharer, points)).chain(figures).collect()
    }

    fn reference_lead(&self, sharer: &Sharer, points: &CodePoints) -> api::Lead {
        let their_points = CodePoints::new(&sharer.text.text);
        let entry = |span: ByteSpan, text: &str| Vec::from_iter(span.of(text).split_whitespace()).join(" ");
        let pair = |(at, theirs): &(usize, Cited)| api::ReferencePair {
            submission: Some(points.span(self.exhibits.works.all[*at].span)),
            source: Some(their_points.span(theirs.span)),
            submission_text: entry(self.exhibits.works.all[*at].span, self.text().text()),
            source_text: entry(theirs.span, &sharer.text.text),
        };
        let order = match self.in_same_order(sharer.works.iter()) {
            0..=2 => String::new(),
            in_order => format!(", {in_order} in the same order"),
        };
        api::Lead {
            kind: LeadKind::References.into(),
            document: sharer.holders.first().cloned(),
            explanation: format!(
                "The submission cites {} of its {}{order}. Writers who did their own reading seldom share so many.",
                sharer.works.len(),
                count(sharer.listed, "reference"),
            ),
            references: sharer.works.iter().take(WORKS_SHOWN).map(pair).collect(),
            ..Default::default()
        }
    }

    fn figure_lead(&self, sharer: &Sharer, twins: &[(usize, usize)]) -> api::Lead {
        let figure = |figures: &[Figure], at: usize| api::Figure {
            number: at as u32 + 1,
            page: figures[at].page,
            thumbnail: if self.options.include_text { thumbnails::png(&figures[at]) } else { Vec::new() },
        };
        let pair = |&(own, theirs): &(usize, usize)| api::FigurePair {
            submission: Some(figure(&self.text().extracted.figures, own)),
            source: Some(figure(&sharer.text.figures, theirs)),
        };
        api::Lead {
            kind: LeadKind::Figure.into(),
            document: sharer.holders.first().cloned(),
            explanation: format!(
                "The submission shows {} of its {}. Check whether both took that from a source which they credit.",
                twins.len(),
                count(sharer.text.figures.len(), "figure"),
            ),
            figures: twins.iter().take(FIGURES_SHOWN).map(pair).collect(),
            ..Default::default()
        }
    }

    /// The warning that the index could not be asked for references and figures.
    pub(in crate::check) fn exhibits_flag(&self) -> Option<api::Flag> {
        let explanation = "The text was checked, but the old index cannot look up its references and figures. Check it \
                           again once the index has been rebuilt.";
        let kind = api::FlagKind::IndexOutdated.into();
        self.exhibits.is_unsearched.then(|| api::Flag { kind, explanation: explanation.to_owned(), spans: Vec::new() })
    }
}
