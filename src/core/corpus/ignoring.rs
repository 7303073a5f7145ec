//! The texts that a person has said to ignore. Each is stored as a template for all orders.

use std::collections::HashSet;

use super::Corpus;
use super::adding::Label;
use crate::archive::ingest::{self, Content};
use crate::archive::reindex::Help;
use crate::archive::store::{DocumentId, Erased, StoreReader};
use crate::check::{MOST_IGNORED_WORDS, common_passages};
use crate::error::{Error, Reason, Result};
use crate::matching::text::Analysed;
use crate::model::numerals::number;
use crate::model::{Extracted, Task, TextId, paging, parallel};
use crate::{api, extract};

/// What most orders hold shows in a sample. It is one document of each of the latest orders, up to this many words.
const SAMPLED_WORDS: usize = 200_000;
const SAMPLED_DOCUMENTS: usize = 2_000;

impl Corpus {
    pub fn ignore_text(&self, request: api::IgnoreTextRequest, task: &Task) -> Result<api::IgnoreTextResponse> {
        let text = extract::plain(request.text.trim().to_owned(), &self.config.limits)
            .map_err(|error| error.about("the text"))?;
        let key = format!("ignored-text-{:016x}", xxhash_rust::xxh3::xxh3_64(text.text.as_bytes()));
        let (content, fewest) =
            (Content::new(Extracted { text: text.text, ..Extracted::default() })?, self.config.matching.guaranteed_run);
        if !(fewest as usize..=MOST_IGNORED_WORDS).contains(&content.words.words.len()) {
            let most = number(MOST_IGNORED_WORDS);
            return Err(Error::invalid(format!(
                "a text to ignore has from {fewest} to {most} words; choose another passage"
            )));
        }
        let metadata = api::Metadata { role: api::Role::Template.into(), ..Default::default() };
        let label = Label { key: &key, name: "Ignored text", metadata, ..Label::default() };
        let document_id = self.store.change(task, |changes| {
            let id = self.keep(changes, &label, &content.storable, None)?.0.id;
            DocumentId::parse(&id).map_or(Ok(()), |id| changes.note_ignored(id)).map(|()| id)
        })?;
        self.publish(Help::default());
        Ok(api::IgnoreTextResponse { document_id })
    }

    pub fn unignore_text(&self, request: api::UnignoreTextRequest, task: &Task) -> Result<api::UnignoreTextResponse> {
        self.store.change(task, |changes| {
            if !DocumentId::parse(&request.document_id).map_or(Ok(false), |id| changes.forget_ignored(id))? {
                return Err(Error::new(Reason::NotFound, "no ignored text has that id; it may count again already"));
            }
            let target = (Erased::Document(request.document_id), changes.now);
            ingest::erase(changes, &[target], &self.config.ingest).map(drop)
        })?;
        self.copy_erasures()?;
        self.after_erasing().map(|()| api::UnignoreTextResponse {})
    }

    pub fn list_ignored_texts(
        &self,
        request: api::ListIgnoredTextsRequest,
        task: &Task,
    ) -> Result<api::ListIgnoredTextsResponse> {
        let before = paging::start(&request.page_token, |token| DocumentId::parse(token).map(Some))?;
        let (reader, size) = (self.store.read()?.frozen()?, paging::size(request.page_size));
        let mut found = reader.ignored_texts(before, size + 1)?;
        let next_page_token = paging::cut(&mut found, size, |(last, _)| last.document_id.clone());
        let mut page = api::ListIgnoredTextsResponse { next_page_token, ..Default::default() };
        for (ignored, text) in found {
            page.texts.push(api::IgnoredText { text: reader.text(text)?.unwrap_or_default().text, ..ignored });
        }
        if request.suggest {
            let (mut orders, mut room, mut sample) = (HashSet::new(), SAMPLED_WORDS, Vec::new());
            for (order, text, words) in reader.latest_works(SAMPLED_DOCUMENTS)? {
                // One thesis must not crowd out a hundred essays.
                if words <= room.min(SAMPLED_WORDS / 10) && orders.insert(order) {
                    room -= words;
                    sample.push(text);
                }
            }
            task.proceed()?;
            let (texts, templates) = (analysed(&reader, &sample)?, analysed(&reader, &reader.general_templates()?)?);
            page.suggestions = common_passages(&texts, &templates, self.config.matching.guaranteed_run as usize);
            page.orders_read = texts.len() as u32;
        }
        Ok(page)
    }
}

fn analysed(reader: &StoreReader, ids: &[TextId]) -> Result<Vec<Analysed>> {
    let texts = ids.iter().filter_map(|&id| reader.stored_text(id).transpose());
    parallel::map(texts, |text| -> Result<Analysed> { Ok(Analysed::new(text?.unpack()?)) }).into_iter().collect()
}
