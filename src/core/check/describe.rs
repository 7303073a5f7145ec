//! Describes one extracted text in the API's terms.

use super::{flags, scholarship};
use crate::api;
use crate::matching::text::{Analysed, CodePoints, Language};
use crate::model::{ByteSpan, Extracted, RegionKind};

/// Beyond this many, as in a large workbook, neighbours of one kind are given as one region.
const MOST_REGIONS: usize = 20_000;

pub fn describe(name: &str, extracted: &Extracted) -> api::Extraction {
    let (text, points) = (Analysed::new(extracted.clone()), CodePoints::new(&extracted.text));
    let mut sentences: Vec<api::Span> = text.sentences().iter().map(|sentence| points.span(sentence.span)).collect();
    sentences.sort_by_key(|span| span.start);
    let starts = &extracted.layout.pages;
    let ends = starts.iter().skip(1).copied().chain([extracted.text.len() as u32]);
    api::Extraction {
        name: name.to_owned(),
        format: extracted.format.name().to_owned(),
        text: extracted.text.clone(),
        sentences,
        regions: regions(&text, &points),
        pages: starts.iter().zip(ends).map(|(&start, end)| points.span(ByteSpan { start, end })).collect(),
        flags: [flags::of_text(&text, &points), flags::unread(&text, &points)].concat(),
        properties: extracted.properties.to_api(),
        works: scholarship::works(&text, &points),
    }
}

pub(super) fn regions(text: &Analysed, points: &CodePoints) -> Vec<api::Region> {
    let labelled = text.extracted.layout.regions.iter().filter_map(|region| {
        let kind = match region.kind {
            RegionKind::CoverPage => api::RegionKind::CoverPage,
            RegionKind::Contents => api::RegionKind::Contents,
            RegionKind::Heading => api::RegionKind::Heading,
            RegionKind::TableCell => api::RegionKind::TableCell,
            RegionKind::PageFurniture => api::RegionKind::PageFurniture,
            RegionKind::References => api::RegionKind::References,
            RegionKind::Note => api::RegionKind::Note,
            // Block quotations are among the text's quotations.
            RegionKind::Quotation => return None,
            RegionKind::NoteMark | RegionKind::TableHead => return None,
        };
        Some((region.span, kind))
    });
    let mut all: Vec<_> =
        labelled.chain(text.quotations().iter().map(|&span| (span, api::RegionKind::Quotation))).collect();
    all.sort_unstable();
    if all.len() > MOST_REGIONS {
        all.dedup_by(|(next, kind), (last, last_kind)| {
            let joins =
                kind == last_kind && ByteSpan { start: last.end, end: next.start }.of(text.text()).trim().is_empty();
            last.end = if joins { last.end.max(next.end) } else { last.end };
            joins
        });
    }
    all.into_iter().map(|(span, kind)| api::Region { kind: kind.into(), span: Some(points.span(span)) }).collect()
}

/// The text's languages, the one with the most words first.
pub(super) fn languages(text: &Analysed) -> Vec<api::Language> {
    let described = text.words.languages().into_iter().map(|(lang, words)| api::Language {
        code: lang.map_or("und", |lang| lang.code()).to_owned(),
        name: lang.map_or("Unknown", |lang| lang.eng_name()).to_owned(),
        words: words as u32,
        covered: lang.and_then(Language::of).is_some(),
    });
    described.collect()
}
