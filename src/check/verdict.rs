//! Sorts a check's findings into sources and set-aside matches, and assembles the report.

use std::collections::BTreeMap;
use std::ops::Range;

use super::copies::{age, grouped};
use super::passages::Found;
use super::reasons::Judge;
use super::zones::stretches;
use super::{Check, Finding, describe, flags, score};
use crate::api::{self, SetAsideReason};
use crate::matching::text::CodePoints;

impl Check {
    /// The stretches of counted words that no counting match explains so far.
    pub fn unexplained(&self) -> Vec<Range<usize>> {
        let mut open = self.counted_words();
        let judge = Judge::new(self);
        for finding in self.findings.iter().filter(|finding| self.listed(finding).any(|holder| !self.is_draft(holder)))
        {
            for found in finding.passages.iter().filter(|found| judge.reason(finding, found).is_none()) {
                open[found.words.clone()].fill(false);
            }
        }
        stretches(&open).collect()
    }

    fn listed<'a>(&self, finding: &'a Finding) -> impl Iterator<Item = &'a api::Document> {
        finding.holders.iter().filter(|holder| !self.options.exclude_document_ids.contains(&holder.id))
    }

    pub fn report(mut self) -> api::Report {
        if !self.sets_aside(SetAsideReason::WeakEvidence) {
            self.count_weak_matches();
        }
        let counted_before = self.zones.counted_before();
        let counted = counted_before.last().copied().unwrap_or(0);
        let judge = Judge::new(&self);
        let (mut sources, mut set_aside) = (Vec::new(), Vec::new());
        let mut aside_words: Vec<bool> = self.everything().map(|word| self.zones.reason(word).is_some()).collect();
        for (number, finding) in self.findings.iter().chain(&self.weak).enumerate() {
            let weak = (number >= self.findings.len()).then_some(SetAsideReason::WeakEvidence);
            let reasons: Vec<_> =
                finding.passages.iter().map(|found| weak.or_else(|| judge.reason(finding, found))).collect();
            for holder in self.listed(finding) {
                let mut by_reason: BTreeMap<Option<SetAsideReason>, Vec<&Found>> = BTreeMap::new();
                for (found, reason) in finding.passages.iter().zip(&reasons) {
                    let draft = (self.is_draft(holder) && !finding.template).then_some(SetAsideReason::SameOrder);
                    by_reason.entry(draft.or(*reason)).or_default().push(found);
                    if *reason == Some(SetAsideReason::StockPhrase) {
                        aside_words[found.words.clone()].fill(true);
                    }
                }
                for (reason, found) in by_reason {
                    let passages = found.iter().map(|found| renumbered(&found.passage, &counted_before)).collect();
                    match reason {
                        None => sources.push((
                            judge.groups.get(number).copied(),
                            self.source(finding, holder, &found, passages, counted),
                        )),
                        Some(reason) => set_aside.push(api::SetAside {
                            reason: reason.into(),
                            explanation: self.explanation(reason),
                            document: Some(holder.clone()),
                            passages,
                        }),
                    }
                }
            }
        }
        set_aside.sort_by(|a, b| (a.reason, age(&a.document)).cmp(&(b.reason, age(&b.document))));
        self.assemble(grouped(sources), set_aside, counted, &aside_words)
    }

    /// Moves each weak match among the findings, so that a document still has one entry.
    fn count_weak_matches(&mut self) {
        for weak in std::mem::take(&mut self.weak) {
            match self
                .findings
                .iter_mut()
                .find(|finding| !finding.template && weak.holders.iter().all(|holder| finding.holders.contains(holder)))
            {
                Some(finding) => {
                    finding.passages.extend(weak.passages);
                    finding.passages.sort_by_key(|found| found.words.start);
                }
                None => self.findings.push(weak),
            }
        }
    }

    fn source(
        &self,
        finding: &Finding,
        holder: &api::Document,
        found: &[&Found],
        passages: Vec<api::Passage>,
        counted: u32,
    ) -> api::Source {
        let metadata = holder.metadata.clone().unwrap_or_default();
        let matched_words = score::union(found.iter().map(|found| found.words.clone())) as u32;
        let source_words = score::union(found.iter().map(|found| found.source_words.clone()));
        api::Source {
            document: Some(holder.clone()),
            passages,
            matched_words,
            submission_share: score::share(matched_words, counted),
            source_share: score::share(source_words as u32, finding.words as u32),
            cosine: finding.cosine,
            same_author: !metadata.author_id.is_empty() && metadata.author_id == self.basis.author_id,
            same_order: !metadata.order_id.is_empty() && metadata.order_id == self.basis.order_id,
            duplicate_group: String::new(),
        }
    }

    fn assemble(
        &self,
        sources: Vec<api::Source>,
        set_aside: Vec<api::SetAside>,
        counted: u32,
        aside_words: &[bool],
    ) -> api::Report {
        let (text, points) = (self.text(), CodePoints::new(self.text().text()));
        let mut flags = flags::of_text(text, &points);
        let complete = !flags.iter().any(flags::means_unchecked);
        flags.extend(flags::of_shares(text, &points, aside_words));
        if self.sources_cut && !sources.is_empty() {
            flags.push(flags::sources_cut());
        }
        let mut report = api::Report {
            outcome: score::outcome(!sources.is_empty(), complete).into(),
            complete,
            words: Some(api::WordCounts { total: text.words.len() as u32, counted, matched: 0 }),
            sources,
            set_aside,
            flags,
            name: self.name.clone(),
            format: text.extracted.format.name().to_owned(),
            properties: text.extracted.properties.to_api(),
            basis: Some(self.basis.clone()),
            ..Default::default()
        };
        if self.options.include_text {
            (report.text, report.regions) = (text.text().to_owned(), describe::regions(text, &points));
        }
        let counting = report.sources.iter_mut().flat_map(|source| &mut source.passages);
        for (passage, id) in counting.chain(report.set_aside.iter_mut().flat_map(|aside| &mut aside.passages)).zip(1..)
        {
            passage.id = id;
        }
        score::total(&mut report);
        report
    }

    fn explanation(&self, reason: SetAsideReason) -> String {
        let holders = self.basis.stock_phrase_holders;
        match reason {
            SetAsideReason::References => "It lies in the reference list, where honest texts agree.".into(),
            SetAsideReason::CoverPage => "It lies on the cover page.".into(),
            SetAsideReason::Contents => "It lies in the table of contents.".into(),
            SetAsideReason::PageFurniture => "It lies in a page header, a footer or a web page's navigation.".into(),
            SetAsideReason::TableCells => "It lies in short table cells, which hold labels and figures.".into(),
            SetAsideReason::Template => "A template or assignment brief holds this text.".into(),
            SetAsideReason::StockPhrase => {
                format!("It is a stock phrase: {holders} or more unrelated documents hold it.")
            }
            SetAsideReason::SameOrder => "The source is a deliverable of the same order.".into(),
            SetAsideReason::Quoted => "It is quoted, and this check leaves quotations out.".into(),
            SetAsideReason::TooShort => {
                format!("It is under the {} words that this check asks for.", self.options.shortest_match)
            }
            SetAsideReason::WeakEvidence | SetAsideReason::Unspecified => {
                "The texts share some wording, but too little to rule out chance.".into()
            }
        }
    }
}

/// The passage with its word ranges numbered among the counted words only.
fn renumbered(passage: &api::Passage, counted_before: &[u32]) -> api::Passage {
    let mut passage = passage.clone();
    let of_pairs = passage.sentences.iter_mut().map(|pair| &mut pair.counted_words);
    for words in of_pairs.chain([&mut passage.counted_words]).flatten() {
        *words = api::Span { start: counted_before[words.start as usize], end: counted_before[words.end as usize] };
    }
    passage
}
