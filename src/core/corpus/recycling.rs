//! Answers "who recycles, where, and is it getting worse?" from kept results.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::Corpus;
use crate::api::list_reuse_request::Subject;
use crate::api::{self, LONG_PASSAGE};
use crate::archive::store::{DocumentId, KeptReuse, KeptWriter, StoreReader, Whose};
use crate::error::{Error, Result};
use crate::model::{Task, paging, time};

/// Short passages make an order one with reuse only if together they are one part in this many of its words.
const PARTS: u32 = 20;

fn reused(text: &api::TextReuse) -> u32 {
    text.own_words + text.colleague_words
}

/// The stored documents and the rejected submissions, less what reviewers dismissed. Each text of an order comes once.
fn texts(reader: &StoreReader, whose: Whose) -> Result<Vec<api::TextReuse>> {
    let (dismissals, mut all) = (reader.dismissals(whose)?, reader.reuse(whose)?);
    let rejected = reader.rejected(whose)?;
    if !rejected.is_empty() {
        let key = |kept: &KeptReuse| (kept.text.order_id.clone(), kept.reuse.text_hash);
        let mut seen = HashSet::<_>::from_iter(all.iter().map(key));
        all.extend(rejected.into_iter().filter(|kept| seen.insert(key(kept))));
    }
    let figures = |KeptReuse { mut text, reuse }: KeptReuse| {
        (text.counted_words, text.complete, text.unclear) = (reuse.counted, reuse.complete, reuse.unclear);
        if reuse.pieces.is_empty() {
            return text;
        }
        let dismissed = dismissals.get(&(text.order_id.clone(), reuse.text_hash)).map_or(&[][..], Vec::as_slice);
        let mut in_long_passages = 0;
        for piece in reuse.pieces {
            let place = piece.place as usize;
            if dismissed.get(dismissed.partition_point(|gone| gone.end <= place)).is_none_or(|gone| place < gone.start)
            {
                *if piece.own { &mut text.own_words } else { &mut text.colleague_words } += piece.words;
                in_long_passages += if piece.long { piece.words } else { 0 };
            }
        }
        text.with_reuse = in_long_passages > LONG_PASSAGE || reused(&text) > LONG_PASSAGE.max(reuse.counted / PARTS);
        text
    };
    Ok(all.into_iter().map(figures).collect())
}

/// Each order by its text with the most reuse, and its latest date. A text with no order is an order of its own.
fn orders(mut texts: Vec<api::TextReuse>) -> Vec<api::TextReuse> {
    texts.sort_by(|a, b| (&a.order_id, b.with_reuse, reused(b)).cmp(&(&b.order_id, a.with_reuse, reused(a))));
    texts.dedup_by(|other, worst| {
        let same = other.order_id == worst.order_id && !worst.order_id.is_empty();
        if same {
            (worst.unclear, worst.complete) = (worst.unclear || other.unclear, worst.complete && other.complete);
            worst.date = worst.date.into_iter().chain(other.date).max_by_key(time::to_millis);
        }
        same
    });
    texts
}

fn add(sum: &mut api::WriterMonth, order: &api::TextReuse) {
    sum.orders += 1;
    sum.orders_with_reuse += u32::from(order.with_reuse);
    sum.counted_words = sum.counted_words.saturating_add(order.counted_words);
    sum.own_words += order.own_words;
    sum.colleague_words += order.colleague_words;
    sum.orders_unclear += u32::from(order.unclear);
    sum.orders_incomplete += u32::from(!order.complete);
}

fn writer(reader: &StoreReader, author: &str) -> Result<api::Writer> {
    let (mut all, mut months) = (api::WriterMonth::default(), BTreeMap::<String, api::WriterMonth>::new());
    for order in orders(texts(reader, Whose::Author(author))?) {
        let day = order.date.as_ref().map(time::day).unwrap_or_default();
        add(months.entry(day.rsplit_once('-').unwrap_or_default().0.to_owned()).or_default(), &order);
        add(&mut all, &order);
    }
    Ok(api::Writer {
        author_id: author.to_owned(),
        orders: all.orders,
        orders_with_reuse: all.orders_with_reuse,
        counted_words: all.counted_words,
        own_words: all.own_words,
        colleague_words: all.colleague_words,
        orders_unclear: all.orders_unclear,
        orders_incomplete: all.orders_incomplete,
        months: months.into_iter().map(|(month, sums)| api::WriterMonth { month, ..sums }).collect(),
    })
}

/// One page of a whole list, and the token for the rest.
fn page<T>(all: Vec<T>, token: &str, size: u32) -> Result<(Vec<T>, String)> {
    let start: usize = paging::start(token, |token| token.parse().ok())?;
    let end = start.saturating_add(paging::size(size));
    let next = if end < all.len() { end.to_string() } else { String::new() };
    Ok((all.into_iter().take(end).skip(start).collect(), next))
}

impl Corpus {
    pub fn list_writers(&self, request: api::ListWritersRequest, task: &Task) -> Result<api::ListWritersResponse> {
        let mut writers = self.sum_writers(&request.author_id, task)?;
        writers.sort_by_key(|writer| Reverse(writer.own_words + writer.colleague_words));
        let (writers, next_page_token) = page(writers, &request.page_token, request.page_size)?;
        Ok(api::ListWritersResponse {
            writers,
            next_page_token,
            unchecked_documents: self.store.read()?.count_without_reuse()?,
        })
    }

    /// The sums of one writer, or with no name of all. Those that had been cleared are worked out and kept.
    pub(super) fn sum_writers(&self, only: &str, task: &Task) -> Result<Vec<api::Writer>> {
        let (reader, mut writers, mut fresh) = (self.store.read()?.frozen()?, Vec::new(), Vec::new());
        for KeptWriter { author, changes, figures } in reader.writers()? {
            task.proceed()?;
            if only.is_empty() || only == author {
                fresh.extend(figures.is_none().then_some((writers.len(), changes)));
                writers.push(figures.map_or_else(|| writer(&reader, &author), Ok)?);
            }
        }
        drop(reader);
        if !fresh.is_empty() {
            let kept = self.store.change(task, |store| {
                fresh.iter().try_for_each(|&(at, changes)| store.keep_writer(&writers[at], changes))
            });
            // The answer is right without that, as on a full disk.
            kept.unwrap_or_else(|error| tracing::warn!(%error, "the writers' sums could not be kept"));
        }
        writers.retain(|writer| writer.orders > 0);
        Ok(writers)
    }

    pub fn list_reuse(&self, request: api::ListReuseRequest, _: &Task) -> Result<api::ListReuseResponse> {
        let reader = self.store.read()?.frozen()?;
        let mut all = match &request.subject {
            Some(Subject::AuthorId(id)) if !id.is_empty() => {
                orders(texts(&reader, Whose::Author(id))?).into_iter().filter(|order| order.with_reuse).collect()
            }
            Some(Subject::OrderId(id)) if !id.is_empty() => texts(&reader, Whose::Order(id))?,
            Some(Subject::DocumentId(id)) => {
                DocumentId::parse(id).map_or(Ok(Vec::new()), |id| texts(&reader, Whose::Document(id)))?
            }
            _ => return Err(Error::invalid("set author_id, order_id or document_id")),
        };
        all.sort_by_key(|text| Reverse(reused(text)));
        let (texts, next_page_token) = page(all, &request.page_token, request.page_size)?;
        Ok(api::ListReuseResponse { texts, next_page_token })
    }
}
