//! Answers "who recycles, and is it getting worse?" from kept results.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::Corpus;
use super::audit::Audited;
use crate::api;
use crate::archive::store::{DocumentId, Reuse, Stretches};
use crate::check::{merged, overlapping};
use crate::error::Result;
use crate::model::parallel::in_order;
use crate::model::{Task, cores, paging, time};

/// How many results share a transaction.
const RESULTS_A_WRITE: usize = 64;

/// What one document's check leaves.
struct Kept {
    id: DocumentId,
    updated: i64,
    reuse: Reuse,
    sources: Vec<DocumentId>,
    /// The younger documents that it turns out to be a source of.
    outdates: Vec<DocumentId>,
}

fn ids(report: &api::Report) -> Vec<DocumentId> {
    report.sources.iter().filter_map(|source| DocumentId::parse(&source.document.as_ref()?.id)).collect()
}

fn reuse(audited: &Audited) -> Reuse {
    let is_work = |source: &&api::Source| {
        !source.same_order
            && source.document.as_ref().and_then(|d| d.metadata.as_ref()).is_some_and(api::Metadata::is_work)
    };
    let stretches = |own: bool| {
        let sources = audited.sources(true).filter(is_work).filter(|source| source.same_author == own);
        merged(
            sources
                .flat_map(|source| &source.passages)
                .filter_map(|passage| passage.counted_words)
                .map(api::Span::range),
        )
    };
    Reuse {
        text_hash: audited.report.text_hash(),
        counted: audited.report.words.unwrap_or_default().counted,
        complete: audited.report.complete,
        unclear: audited.sources(false).any(|source| is_work(&source)),
        stretches: Stretches { own: stretches(true), colleagues: stretches(false) },
    }
}

/// How many of the words in `stretches` lie outside the sorted `holes`.
fn words_outside(stretches: &[Range<usize>], holes: &[Range<usize>]) -> u32 {
    stretches
        .iter()
        .map(|words| words.len() - overlapping(holes, words).iter().map(Range::len).sum::<usize>())
        .sum::<usize>() as u32
}

fn add(sum: &mut api::WriterMonth, part: &api::WriterMonth) {
    sum.orders += part.orders;
    sum.orders_with_reuse += part.orders_with_reuse;
    sum.counted_words = sum.counted_words.saturating_add(part.counted_words);
    sum.own_words += part.own_words;
    sum.colleague_words += part.colleague_words;
    sum.orders_unclear += part.orders_unclear;
    sum.orders_incomplete += part.orders_incomplete;
}

impl Corpus {
    /// Checks the writers' documents that have no kept result.
    pub fn update_writers(&self, task: &Task, emit: &(dyn Fn(api::UpdateWritersResponse) + Sync)) -> Result<()> {
        // The second round takes the documents for which the first found an older source.
        let latest = self.store.read()?.latest_with_reuse()?;
        for latest in [latest, None] {
            let (wanted, mut done) = (self.store.read()?.without_reuse()?, 0);
            for ids in wanted.chunks(RESULTS_A_WRITE) {
                let mut results = Vec::new();
                in_order(
                    ids,
                    cores(),
                    |&id| self.result_of(id, latest, task),
                    |kept| kept.map(|kept| results.extend(kept)),
                )?;
                self.store.change(task, |changes| {
                    results.iter().try_for_each(|kept| {
                        kept.outdates.iter().try_for_each(|&younger| changes.outdate_reuse(younger))?;
                        changes.keep_reuse(kept.id, kept.updated, &kept.reuse, &kept.sources)
                    })
                })?;
                done += ids.len() as u32;
                emit(api::UpdateWritersResponse {
                    progress: Some(api::Progress { stage: "checking".to_owned(), done, total: wanted.len() as u32 }),
                });
            }
        }
        Ok(())
    }

    /// `latest` is the date of the youngest document that has a result already.
    fn result_of(&self, id: DocumentId, latest: Option<i64>, task: &Task) -> Result<Option<Kept>> {
        let Some(audited) = self.check_stored(id, true, task)? else { return Ok(None) };
        let is_late = latest.is_some() && audited.document.first_date.as_ref().map(time::to_millis) <= latest;
        let younger = if is_late { self.check_stored(id, false, task)? } else { None };
        let updated = audited.document.update_time.as_ref().map_or(0, time::to_millis);
        let outdates = younger.map(|younger| ids(&younger.report)).unwrap_or_default();
        Ok(Some(Kept { id, updated, reuse: reuse(&audited), sources: ids(&audited.report), outdates }))
    }

    pub fn list_writers(&self, request: api::ListWritersRequest, task: &Task) -> Result<api::ListWritersResponse> {
        let start: usize = paging::start(&request.page_token, |token| token.parse().ok())?;
        let reader = self.store.read()?.frozen()?;
        let dismissals = reader.dismissals()?;
        // For each writer, each order's date and figures. A document with no order is an order of its own.
        let mut orders = BTreeMap::<String, BTreeMap<(String, Option<DocumentId>), (i64, api::WriterMonth)>>::new();
        for kept in reader.reuse(&request.author_id)? {
            task.proceed()?;
            let Reuse { text_hash, counted, complete, unclear, stretches } = kept.reuse;
            let dismissed = merged(dismissals.get(&(kept.order.clone(), text_hash)).into_iter().flatten().cloned());
            let own_words = words_outside(&stretches.own, &dismissed);
            let colleague_words =
                words_outside(&stretches.colleagues, &merged(dismissed.into_iter().chain(stretches.own)));
            let (orders_with_reuse, orders_unclear, orders_incomplete) =
                (u32::from(own_words + colleague_words > 0), u32::from(unclear), u32::from(!complete));
            let month = String::new();
            let own = api::WriterMonth {
                month,
                orders: 1,
                orders_with_reuse,
                counted_words: counted,
                own_words,
                colleague_words,
                orders_unclear,
                orders_incomplete,
            };
            let alone = kept.order.is_empty().then_some(kept.document);
            let (date, order) =
                orders.entry(kept.author).or_default().entry((kept.order, alone)).or_insert((kept.date, own.clone()));
            let most =
                if own_words + colleague_words > order.own_words + order.colleague_words { own } else { order.clone() };
            let (orders_unclear, orders_incomplete) =
                (orders_unclear | order.orders_unclear, orders_incomplete | order.orders_incomplete);
            (*date, *order) = (kept.date.max(*date), api::WriterMonth { orders_unclear, orders_incomplete, ..most });
        }
        let mut writers: Vec<api::Writer> =
            orders.into_iter().map(|(author, orders)| writer(author, orders.into_values())).collect();
        writers.sort_by_key(|writer| Reverse(writer.own_words + writer.colleague_words));
        let end = start.saturating_add(paging::size(request.page_size));
        Ok(api::ListWritersResponse {
            next_page_token: if end < writers.len() { end.to_string() } else { String::new() },
            writers: writers.into_iter().take(end).skip(start).collect(),
            unchecked_documents: reader.without_reuse()?.len() as u32,
        })
    }
}

fn writer(author_id: String, orders: impl Iterator<Item = (i64, api::WriterMonth)>) -> api::Writer {
    let (mut all, mut months) = (api::WriterMonth::default(), BTreeMap::new());
    for (date, order) in orders {
        let month =
            time::day(&time::from_millis(date)).rsplit_once('-').map(|(month, _)| month.to_owned()).unwrap_or_default();
        add(months.entry(month.clone()).or_insert(api::WriterMonth { month, ..Default::default() }), &order);
        add(&mut all, &order);
    }
    let api::WriterMonth {
        orders,
        orders_with_reuse,
        counted_words,
        own_words,
        colleague_words,
        orders_unclear,
        orders_incomplete,
        ..
    } = all;
    let months = months.into_values().collect();
    api::Writer {
        author_id,
        orders,
        orders_with_reuse,
        counted_words,
        own_words,
        colleague_words,
        orders_unclear,
        orders_incomplete,
        months,
    }
}
