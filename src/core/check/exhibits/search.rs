//! Asks the index who else has the submission's works, tables and figures.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::FEWEST_WORKS;
use crate::api;
use crate::archive::store::DocumentId;
use crate::check::{Archive, Check};
use crate::error::Result;
use crate::matching::exhibits::cells;
use crate::matching::exhibits::figures::BANDS;
use crate::model::{Task, TextId};

/// More texts than this with one key are not listed. Drafts and copies of a few orders stay well under it.
const MOST_TEXTS: usize = 100;
/// How many of the likeliest texts are read for the works, for the tables, and for each figure.
const TEXTS_READ: usize = 12;
/// A large table is looked up by this many of its runs of cells.
const RUNS_ASKED: usize = 1_000;
/// How many of the order's own materials are read.
const GIVEN_READ: usize = 100;

/// Those that were named most often, and at least `fewest` times.
fn likeliest(named: impl Iterator<Item = TextId>, fewest: usize) -> impl Iterator<Item = TextId> {
    let mut counts = BTreeMap::<TextId, usize>::new();
    named.for_each(|text| *counts.entry(text).or_default() += 1);
    let mut ranked = Vec::from_iter(counts.into_iter().filter(|&(_, count)| count >= fewest));
    ranked.sort_by_key(|&(_, count)| Reverse(count));
    ranked.into_iter().take(TEXTS_READ).map(|(text, _)| text)
}

impl Check {
    /// Compares the archive's works and figures with the submission's. Gives the texts that share its tables or its
    /// rare works, which are worth aligning even if their wording does not lead to them.
    pub(in crate::check) fn search_exhibits(&mut self, archive: &Archive, task: &Task) -> Result<Vec<TextId>> {
        let mut tables = Vec::new();
        for key in cells::keys(&self.text().extracted).into_iter().take(RUNS_ASKED) {
            tables.extend(archive.index.exhibitors(key, MOST_TEXTS)?.unwrap_or_default());
        }
        let mut worth_aligning = Vec::from_iter(likeliest(tables.into_iter(), 1));
        self.exhibits.is_unsearched = !archive.index.has_exhibits() && !self.exhibits.is_empty();
        if !self.exhibits.is_empty() {
            self.read_given(archive, task)?;
            let citers = self.find_citers(archive, task)?;
            worth_aligning.extend(&citers);
            let filter = self.options.sources.clone();
            let admits = |holder: &api::Document| {
                (archive.admits)(holder) && filter.as_ref().is_none_or(|own| own.selects(holder))
            };
            for id in &citers | &self.find_showers(archive)? {
                task.proceed()?;
                if let (holders, Some(text)) = (holders(archive, id)?, archive.store.text(id)?) {
                    self.compare_exhibits(&holders, &Arc::new(text), &admits);
                }
            }
        }
        Ok(worth_aligning)
    }

    fn read_given(&mut self, archive: &Archive, task: &Task) -> Result<()> {
        if self.basis.order_id.is_empty() {
            return Ok(());
        }
        let filter = api::DocumentFilter { order_ids: vec![self.basis.order_id.clone()], ..Default::default() };
        let mut documents = archive.store.list(&filter, DocumentId::default(), usize::MAX, task)?;
        documents.retain(|document| self.is_given(document) && !(archive.is_itself)(document));
        for document in documents.iter().take(GIVEN_READ) {
            if let Some((_, id)) = archive.store.document(&document.id)?
                && let Some(text) = archive.store.text(id)?
            {
                self.exhibits.give(&Arc::new(text));
            }
        }
        Ok(())
    }

    /// Hears who cites each work, and gives the texts that cite most of the rare ones.
    fn find_citers(&mut self, archive: &Archive, task: &Task) -> Result<BTreeSet<TextId>> {
        let (works, mut citers) = (Arc::clone(&self.exhibits.works), Vec::new());
        for (work, voices) in works.all.iter().zip(&mut self.exhibits.citers) {
            task.proceed()?;
            let lists = work.keys.iter().map(|&key| archive.index.exhibitors(key, MOST_TEXTS));
            let lists = lists.collect::<Result<Option<Vec<_>>>>()?;
            voices.are_countless = lists.is_none();
            citers.push(BTreeSet::from_iter(lists.into_iter().flatten().flatten()));
        }
        let texts = Vec::from_iter(BTreeSet::from_iter(citers.iter().flatten().copied()));
        let mut speakers = BTreeMap::new();
        for (holder, text) in archive.store.holders_of(&texts)? {
            if !(archive.is_itself)(&holder) && !self.is_own(&holder) {
                speakers.entry(text).or_insert(holder);
            }
        }
        let mut rare = Vec::new();
        for (mut texts, voices) in citers.into_iter().zip(&mut self.exhibits.citers) {
            texts.retain(|text| speakers.get(text).map(|holder| voices.hear(holder)).is_some());
            rare.extend(texts.into_iter().filter(|_| !voices.are_many(self.basis.texts)));
        }
        Ok(likeliest(rare.into_iter(), FEWEST_WORKS).collect())
    }

    /// The texts that may show one of the figures.
    fn find_showers(&mut self, archive: &Archive) -> Result<BTreeSet<TextId>> {
        let mut texts = BTreeSet::new();
        for (bands, voices) in self.exhibits.bands.iter().zip(&mut self.exhibits.showers) {
            let lists =
                bands.iter().map(|&key| archive.index.exhibitors(key, MOST_TEXTS)).collect::<Result<Vec<_>>>()?;
            voices.are_countless = 2 * lists.iter().flatten().count() < BANDS;
            texts.extend(likeliest(lists.into_iter().flatten().flatten(), 1).filter(|_| !voices.are_countless));
        }
        Ok(texts)
    }
}

fn holders(archive: &Archive, text: TextId) -> Result<Vec<api::Document>> {
    let all = archive.store.holders_of(&[text])?.into_iter().map(|(holder, _)| holder);
    Ok(all.filter(|holder| !(archive.is_itself)(holder)).collect())
}
