//! The last step of a check: writes the judgement as a report.

mod orders;
mod passages;
mod reasons;
mod summary;

use std::collections::BTreeMap;
use std::ops::Range;

use super::gather::{Finding, Part};
use super::judge::{Judgement, Ruling};
use super::order::{age, grouped};
use super::{Check, describe, flags, score};
use crate::api::{self, SetAsideReason};
use crate::matching::align::{Match, SHORTEST_PASSAGE};
use crate::matching::text::{Analysed, CodePoints};
use crate::model::numerals::count;
use crate::model::parallel;
use passages::{Found, Sides};
use reasons::Holders;

impl Check {
    pub fn report(self) -> api::Report {
        let judgement = self.judge();
        let counted_before = self.zones.counted_before();
        let points = CodePoints::new(self.text().text());
        let holders = Holders::of(self.text(), &self.evidence.findings, &judgement.copies);
        let ruled = (0..self.evidence.findings.len()).filter(|&number| !judgement.rulings[number].is_empty());
        let written = parallel::map(Vec::from_iter(ruled), |number| {
            let (finding, rulings) = (&self.evidence.findings[number], &judgement.rulings[number]);
            let text = finding.source()?;
            let sides =
                Sides::new(&self.submission, &points, &text, &counted_before, &holders, self.options.include_text);
            Some((number, self.entries(finding, &text, &sides, rulings)))
        });
        let (mut sources, mut set_aside, mut summary) = (Vec::new(), Vec::new(), None);
        for (number, (own, aside)) in written.into_iter().flatten() {
            if judgement.primary[number] {
                let (finding, rulings) = (&self.evidence.findings[number], &judgement.rulings[number]);
                summary = summary.max(summary::of(&self, finding, rulings, &counted_before));
            }
            // Of the documents that hold one text, the oldest speaks for all.
            let own = own.into_iter().enumerate().map(|(place, source)| api::Source {
                primary: place == 0 && judgement.primary[number],
                submission_share: api::share(source.matched_words, counted_before.last().copied().unwrap_or(0)),
                ..source
            });
            sources.extend(own.map(|source| (judgement.copies[number], source)));
            set_aside.extend(aside);
        }
        set_aside.extend(self.shared_subject(&judgement, &points, &counted_before));
        set_aside.sort_by(|a, b| (a.reason, age(&a.document)).cmp(&(b.reason, age(&b.document))));
        let mut aside_words: Vec<bool> = self.everything().map(|word| self.zones.reason(word).is_some()).collect();
        judgement.stock.iter().for_each(|words| aside_words[words.clone()].fill(true));
        let counted = counted_before.last().copied().unwrap_or(0);
        let lead = |(number, matches): &(usize, Vec<Match>)| {
            let finding = &self.evidence.findings[*number];
            let (text, holder) = (finding.source()?, finding.holders.iter().find(|holder| !self.is_draft(holder))?);
            let sides =
                Sides::new(&self.submission, &points, &text, &counted_before, &holders, self.options.include_text);
            let matches = matches.iter().filter(|found| found.here.len() >= SHORTEST_PASSAGE);
            let found = Vec::from_iter(matches.flat_map(|found| sides.passages(found, api::Confidence::Weak)));
            Some(api::Lead {
                document: Some(holder.clone()),
                explanation: reasons::of_lead(found.len(), score::union(found.iter().map(|own| own.words.clone()))),
                passages: found.into_iter().map(|found| found.passage).collect(),
                kind: api::LeadKind::Wording.into(),
                ..Default::default()
            })
        };
        let mut found = api::Report {
            sources: grouped(sources),
            set_aside,
            leads: judgement.leads.iter().filter_map(lead).chain(self.exhibit_leads(&points)).collect(),
            summary: summary.map(|(_, summary)| summary).unwrap_or_default(),
            ..Default::default()
        };
        self.add_draft_findings(&mut found, counted);
        self.assemble(found, counted, &aside_words, &points)
    }

    /// What the report says of each document that holds a finding's text.
    fn entries(
        &self,
        finding: &Finding,
        text: &Analysed,
        sides: &Sides,
        rulings: &[Ruling],
    ) -> (Vec<api::Source>, Vec<api::SetAside>) {
        let of_ruling = |ruling: &Ruling| {
            let reason = ruling.reason;
            sides.passages(&ruling.found, ruling.confidence()).into_iter().map(move |found| (reason, found))
        };
        let mut found: Vec<(Option<SetAsideReason>, Found)> = rulings.iter().flat_map(of_ruling).collect();
        found.sort_by_key(|(_, found)| found.words.start);
        let cosine = self.submission.cosine(text);
        let (mut sources, mut set_aside) = (Vec::new(), Vec::new());
        for holder in finding.holders.iter().filter(|holder| !self.replaces.contains(&holder.id)) {
            let own =
                if self.is_customers_draft(holder) { SetAsideReason::CustomerDraft } else { SetAsideReason::SameOrder };
            let draft = self.is_draft(holder) && finding.part != Part::Template;
            let mut by_reason: BTreeMap<Option<SetAsideReason>, Vec<&Found>> = BTreeMap::new();
            for (reason, found) in &found {
                by_reason.entry(draft.then_some(own).or(*reason)).or_default().push(found);
            }
            for (reason, found) in by_reason {
                match reason {
                    None => sources.push(api::Source { cosine, ..self.source(holder, text, &found) }),
                    Some(reason) => set_aside.push(api::SetAside {
                        reason: reason.into(),
                        explanation: self.explanation(reason),
                        document: Some(holder.clone()),
                        passages: found.iter().map(|found| found.passage.clone()).collect(),
                    }),
                }
            }
        }
        (sources, set_aside)
    }

    fn source(&self, holder: &api::Document, text: &Analysed, found: &[&Found]) -> api::Source {
        let metadata = holder.metadata.clone().unwrap_or_default();
        let source_words = score::union(found.iter().map(|found| found.source_words.clone()));
        api::Source {
            document: Some(holder.clone()),
            passages: found.iter().map(|found| found.passage.clone()).collect(),
            matched_words: score::union(found.iter().map(|found| found.words.clone())) as u32,
            source_share: api::share(source_words as u32, text.length() as u32),
            same_author: !metadata.author_id.is_empty() && metadata.author_id == self.basis.author_id,
            same_order: self.is_own_order(&metadata.order_id),
            same_customer: !metadata.customer_id.is_empty()
                && metadata.customer_id == self.basis.customer_id
                && !self.is_own_order(&metadata.order_id),
            ..Default::default()
        }
    }

    /// One entry for all such words. It names no document, since none stands out.
    fn shared_subject(&self, judged: &Judgement, points: &CodePoints, counted_before: &[u32]) -> Option<api::SetAside> {
        let passage = |words: &Range<usize>| api::Passage {
            submission: Some(points.span(self.text().span_of(words.clone()))),
            counted_words: Some(passages::counted(words, counted_before)),
            kind: api::MatchKind::Paraphrased.into(),
            confidence: api::Confidence::Weak.into(),
            ..Default::default()
        };
        let (reason, documents) = (SetAsideReason::SharedSubject, count(judged.shared_by, "document"));
        (!judged.shared_subject.is_empty()).then(|| api::SetAside {
            reason: reason.into(),
            explanation: format!("{} It resembles {documents}, and follows none closely.", self.explanation(reason)),
            document: None,
            passages: judged.shared_subject.iter().map(passage).collect(),
        })
    }

    fn assemble(&self, found: api::Report, counted: u32, aside_words: &[bool], points: &CodePoints) -> api::Report {
        let (text, api::Report { sources, set_aside, .. }) = (self.text(), &found);
        let mut flags = flags::of_text(text, points);
        let mut coverage = self.coverage.clone();
        coverage.miss_in_text(text, points, counted as usize, self.basis.shortest_run as usize);
        flags.extend(flags::of_shares(text, points, aside_words).into_iter().chain(self.exhibits_flag()));
        flags.extend(
            orders::may_be_drafts(sources)
                .into_iter()
                .chain(orders::past_work_in_brief(set_aside, &self.basis.order_id)),
        );
        let (matches, unlisted) = (!sources.is_empty(), if sources.is_empty() { 0 } else { self.evidence.unlisted });
        flags.extend((unlisted > 0).then(|| flags::sources_cut(unlisted)));
        let mut report = api::Report {
            unlisted_holders: unlisted as u32,
            words: Some(api::WordCounts { total: text.words.len() as u32, counted, matched: 0 }),
            flags,
            name: self.name.clone(),
            format: text.extracted.format.name().to_owned(),
            properties: text.extracted.properties.to_api(),
            basis: Some(self.basis.clone()),
            languages: describe::languages(text),
            ..found
        };
        if self.options.include_text {
            (report.text, report.regions) = (text.text().to_owned(), describe::regions(text, points));
        }
        for (passage, id) in report.passage_lists().flatten().zip(1..) {
            passage.id = id;
        }
        score::total(&mut report);
        coverage.close(report, matches)
    }

    fn explanation(&self, reason: SetAsideReason) -> String {
        let holders = self.basis.stock_phrase_holders;
        match reason {
            SetAsideReason::References => "It lies in the reference list, where honest texts agree.".into(),
            SetAsideReason::CoverPage => "It lies on the cover page.".into(),
            SetAsideReason::Contents => "It lies in the table of contents.".into(),
            SetAsideReason::PageFurniture => "It lies in a page header, a footer or a web page's navigation.".into(),
            SetAsideReason::TableCells => "It is a table's headings or scale, or too few of its cells to tell.".into(),
            SetAsideReason::Template => "A template or assignment brief holds this text.".into(),
            SetAsideReason::StockPhrase => {
                format!("It is a stock phrase: common language that {holders} or more unrelated documents use.")
            }
            SetAsideReason::SharedSubject => "Honest essays on one subject often say the same.".into(),
            SetAsideReason::SharedQuotation => "Both texts quote it, so it comes from a third work.".into(),
            SetAsideReason::SameOrder => "The source is a deliverable of the same order, or of a linked one.".into(),
            SetAsideReason::CustomerDraft => "The customer's own draft holds this text.".into(),
            SetAsideReason::WrittenFirst => "This order's own deliverable held it before the source did.".into(),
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
