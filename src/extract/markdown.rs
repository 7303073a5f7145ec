//! Reads Markdown. The text stays as it is, so spans point into the writer's own file.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::builder::Builder;
use super::encoding::decode;
use super::html;
use crate::error::Result;
use crate::model::RegionKind;

pub fn read(bytes: &[u8]) -> Result<Builder> {
    Ok(parse(&decode(bytes)?))
}

pub fn parse(text: &str) -> Builder {
    let mut out = Builder::unchanged(text.to_owned());
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES);
    // Addresses, tags and comments are not shown. As furniture they neither count nor break a sentence.
    for (_, definition) in parser.reference_definitions().iter() {
        out.label_range(RegionKind::PageFurniture, definition.span.start, definition.span.end);
    }
    for (event, range) in parser.into_offset_iter() {
        let source = text.get(range.clone()).unwrap_or_default();
        match &event {
            Event::Start(Tag::Image { dest_url, .. }) => out.picture_at(dest_url),
            Event::Html(tags) | Event::InlineHtml(tags) if tags.contains("<img") => {
                let inner = html::parse(tags);
                out.enclosed.extend(inner.enclosed);
                out.links.extend(inner.links);
            }
            _ => {}
        }
        let (kind, skipped) = match event {
            Event::Start(Tag::Heading { .. }) => (RegionKind::Heading, 0),
            Event::Start(Tag::BlockQuote(_)) => (RegionKind::Quotation, 0),
            Event::Start(Tag::TableHead) => (RegionKind::TableHead, 0),
            Event::Start(Tag::TableCell) => (RegionKind::TableCell, 0),
            Event::Start(Tag::FootnoteDefinition(_)) => (RegionKind::Note, 0),
            Event::Start(Tag::Link { link_type: LinkType::Inline, .. } | Tag::Image { .. }) => {
                (RegionKind::PageFurniture, source.rfind("](").unwrap_or(source.len()))
            }
            Event::InlineHtml(_) | Event::FootnoteReference(_) => (RegionKind::PageFurniture, 0),
            Event::Start(Tag::HtmlBlock) if source.starts_with("<!--") => {
                let end = source.find("-->").map_or(range.end, |at| range.start + at + "-->".len());
                out.label_range(RegionKind::PageFurniture, range.start, end);
                continue;
            }
            _ => continue,
        };
        out.label_range(kind, range.start + skipped, range.end);
    }
    out
}
