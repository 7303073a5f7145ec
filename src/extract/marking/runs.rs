//! Finds the texts of one part of a DOCX, and splits their runs in place. All other bytes stay as they are.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event;

use super::obstacle;
use crate::error::Result;

/// What follows the highlight among a run's properties, in the order that the schema demands.
const AFTER_HIGHLIGHT: [&str; 14] = [
    "u",
    "effect",
    "bdr",
    "shd",
    "fitText",
    "vertAlign",
    "rtl",
    "cs",
    "em",
    "lang",
    "eastAsianLayout",
    "specVanish",
    "oMath",
    "rPrChange",
];
/// What is inside these is not shown.
const UNSHOWN: [&str; 3] = ["del", "moveFrom", "rt"];
/// A comment begins and ends within one of these, or within the body.
const STORIES: [&str; 3] = ["footnote", "endnote", "txbxContent"];

#[derive(Clone, Default)]
struct Run<'a> {
    start: usize,
    /// Where what follows its properties begins.
    content: usize,
    /// Each property's name and XML.
    properties: Vec<(&'a str, &'a str)>,
}

pub struct Text<'a> {
    element: Range<usize>,
    run: Run<'a>,
    pub characters: String,
    /// Equal for the texts of one story of this part.
    pub story: usize,
}

/// Some characters of a text, and what is added to them.
#[derive(Default)]
pub struct Piece {
    pub characters: String,
    pub highlight: Option<&'static str>,
    /// The ids of the comments that begin before it, and that end after it.
    pub opens: Vec<u64>,
    pub closes: Vec<u64>,
}

pub struct Part<'a> {
    xml: &'a str,
    /// Such as "w:".
    prefix: &'a str,
    pub texts: Vec<Text<'a>>,
}

impl<'a> Part<'a> {
    pub fn parse(xml: &'a str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        let mut part = Self { xml, prefix: "", texts: Vec::new() };
        // Each open element's name without the part's prefix, and the place of its start tag.
        let (mut open, mut runs) = (Vec::<(&str, Range<usize>)>::new(), Vec::<Run>::new());
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|_| obstacle("its XML is malformed"))?;
            let tag = start..reader.buffer_position() as usize;
            if matches!(event, Event::Start(_) | Event::Empty(_)) {
                let name = xml
                    .get(tag.clone())
                    .and_then(|tag| tag.split(['<', '>', '/', ' ', '\t', '\r', '\n']).nth(1))
                    .unwrap_or_default();
                if open.is_empty() {
                    part.prefix = name
                        .split_inclusive(':')
                        .next()
                        .filter(|prefix| prefix.ends_with(':'))
                        .ok_or_else(|| obstacle("its XML has no prefixes"))?;
                }
                let name = name.strip_prefix(part.prefix).unwrap_or(name);
                runs.extend((name == "r").then(|| Run { start, content: tag.end, properties: Vec::new() }));
                open.push((name, tag.clone()));
            }
            if matches!(event, Event::End(_) | Event::Empty(_))
                && let Some((name, opening)) = open.pop()
            {
                let element = opening.start..tag.end;
                match (&open[..], name, runs.last_mut()) {
                    (_, "r", _) => drop(runs.pop()),
                    ([.., ("r", _)], "rPr", Some(run)) => run.content = tag.end,
                    ([.., ("r", _), ("rPr", _)], _, Some(run)) => run.properties.push((name, &xml[element])),
                    ([.., ("r", _)], "t", Some(run)) => part.add(element, opening.end..tag.start, run, &open),
                    _ => {}
                }
            }
            if event == Event::Eof {
                return Ok(part);
            }
        }
    }

    fn add(&mut self, element: Range<usize>, content: Range<usize>, run: &Run<'a>, open: &[(&str, Range<usize>)]) {
        let is_shown = !open.iter().any(|(name, _)| UNSHOWN.contains(name));
        let story = open.iter().rfind(|(name, _)| STORIES.contains(name)).map_or(0, |(_, tag)| tag.start);
        let plain = self.xml.get(content).filter(|raw| is_shown && !raw.is_empty() && !raw.contains('<'));
        if let Some(characters) = plain.and_then(|raw| unescape(raw).ok()) {
            self.texts.push(Text { element, run: run.clone(), characters: characters.into_owned(), story });
        }
    }

    /// The address that its prefix stands for.
    pub fn namespace(&self) -> Option<&'a str> {
        let rest = self.xml.split_once(&format!("xmlns:{}=", self.prefix.trim_end_matches(':')))?.1;
        rest.split(['"', '\'']).nth(1)
    }

    /// The part with each text that has pieces replaced by them.
    pub fn rewritten(&self, pieces: impl Iterator<Item = Vec<Piece>>) -> String {
        let (w, mut out, mut copied) = (self.prefix, String::new(), 0);
        let run_end = format!("</{w}r>");
        for (text, pieces) in self.texts.iter().zip(pieces).filter(|(_, pieces)| !pieces.is_empty()) {
            // Whatever else the run holds, such as a tab or a picture, stays in runs of its own.
            let is_first = text.run.content == text.element.start;
            let is_last = self.xml[text.element.end..].starts_with(&run_end);
            out += &self.xml[copied..if is_first { text.run.start } else { text.element.start }];
            out += if is_first { "" } else { &run_end };
            for Piece { characters, highlight, opens, closes } in pieces {
                out.extend(opens.iter().map(|id| format!(r#"<{w}commentRangeStart {w}id="{id}"/>"#)));
                let (start, characters) = (self.run_start(&text.run, highlight), escape(characters));
                out += &format!(r#"{start}<{w}t xml:space="preserve">{characters}</{w}t>{run_end}"#);
                let end = |id| {
                    format!(r#"<{w}commentRangeEnd {w}id="{id}"/><{w}r><{w}commentReference {w}id="{id}"/>{run_end}"#)
                };
                out.extend(closes.iter().map(end));
            }
            out.extend((!is_last).then(|| self.run_start(&text.run, None)));
            copied = text.element.end + if is_last { run_end.len() } else { 0 };
        }
        out + &self.xml[copied..]
    }

    fn run_start(&self, run: &Run, highlight: Option<&str>) -> String {
        let w = self.prefix;
        let own = self.xml[run.start..].split_inclusive('>').next().unwrap_or_default();
        let Some(colour) = highlight else { return self.xml[run.start..run.content].to_owned() };
        let kept = run.properties.iter().filter(|(name, _)| *name != "highlight");
        let (after, before): (Vec<_>, Vec<_>) =
            kept.partition(|(name, _)| AFTER_HIGHLIGHT.contains(name) || name.contains(':'));
        let [before, after] = [before, after]
            .map(|properties: Vec<&(&str, &str)>| String::from_iter(properties.iter().map(|(_, xml)| *xml)));
        format!(r#"{own}<{w}rPr>{before}<{w}highlight {w}val="{colour}"/>{after}</{w}rPr>"#)
    }
}
