//! Marks a DOCX. Only the parts that gain a highlight or a comment are written anew.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use quick_xml::escape::escape;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::letters::Located;
use super::runs::{Part, Piece};
use super::{AUTHOR, Marking, not_placed, obstacle};
use crate::Limits;
use crate::archive::zip_error;
use crate::error::Result;
use crate::office::package::{Package, Relation, part_of_kind, resolve};
use crate::office::xml::Tree;

/// Those of Word's highlight colours on which black type is easy to read.
const COLOURS: [&str; 4] = ["yellow", "cyan", "green", "lightGray"];
const CONTENT_TYPES: &str = "[Content_Types].xml";
const COMMENTS_TYPE: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml";

/// What is added to the characters of all the texts, which are numbered through.
#[derive(Default)]
struct Additions {
    highlights: Vec<Option<&'static str>>,
    opens: HashMap<usize, Vec<u64>>,
    closes: HashMap<usize, Vec<u64>>,
}

impl Additions {
    /// Nothing for a text that stays as it is.
    fn pieces(&mut self, start: usize, characters: &str) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        for (at, character) in (start..).zip(characters.chars()) {
            let (highlight, opens) = (self.highlights[at], self.opens.remove(&at).unwrap_or_default());
            if !opens.is_empty()
                || pieces.last().is_none_or(|last| last.highlight != highlight || !last.closes.is_empty())
            {
                pieces.push(Piece { highlight, opens, ..Piece::default() });
            }
            if let Some(piece) = pieces.last_mut() {
                piece.characters.push(character);
                piece.closes = self.closes.remove(&at).unwrap_or_default();
            }
        }
        let is_plain = |piece: &Piece| piece.highlight.is_none() && piece.opens.is_empty() && piece.closes.is_empty();
        if pieces.iter().all(is_plain) { Vec::new() } else { pieces }
    }
}

pub fn mark(bytes: &[u8], marking: &Marking, limits: &Limits) -> Result<Vec<u8>> {
    let mut package = Package::open(bytes, limits)?;
    let main = package.main_part("word/document.xml")?;
    let relations = package.relations(&main)?;
    let notes = ["footnotes", "endnotes"].into_iter().filter_map(|kind| part_of_kind(&relations, kind));
    let names = Vec::from_iter([main.as_str()].into_iter().chain(notes));
    let sources = names.iter().map(|name| utf8(&mut package, name)).collect::<Result<Vec<_>>>()?;
    let parts = sources.iter().map(|xml| Part::parse(xml)).collect::<Result<Vec<_>>>()?;
    let namespace = parts[0].namespace().ok_or_else(|| obstacle("its XML names no namespace"))?;

    let (mut changed, first_id) = add_comments(&mut package, &main, &relations, namespace, marking)?;
    let (mut additions, mut next) = (place(&parts, marking, first_id)?, 0);
    for (name, part) in names.iter().zip(&parts) {
        let pieces = part.texts.iter().map(|text| {
            let start = next;
            next += text.characters.chars().count();
            additions.pieces(start, &text.characters)
        });
        changed.push(((*name).to_owned(), part.rewritten(pieces)));
    }
    repack(bytes, changed).map_err(zip_error)
}

/// A part that is written anew must be in the encoding that its declaration names.
fn utf8(package: &mut Package, part: &str) -> Result<String> {
    let xml = String::from_utf8(package.bytes(part)?).map_err(|_| obstacle("its XML is not in UTF-8"))?;
    Ok(xml.trim_start_matches('\u{feff}').to_owned())
}

/// The summary is the comment with `first_id`, on the first word. Those of the marks follow it.
fn place(parts: &[Part], marking: &Marking, first_id: u64) -> Result<Additions> {
    let texts = parts.iter().enumerate().flat_map(|(number, part)| part.texts.iter().map(move |text| (number, text)));
    let (characters, stories): (Vec<char>, Vec<(usize, usize)>) =
        texts.flat_map(|(part, text)| text.characters.chars().map(move |c| (c, (part, text.story)))).unzip();
    let located = Located::new(&marking.text, &characters);
    let mut additions = Additions { highlights: vec![None; characters.len()], ..Additions::default() };
    let start = stories
        .iter()
        .position(|story| *story == (0, 0))
        .or((!stories.is_empty()).then_some(0))
        .ok_or_else(not_placed)?;
    let mut anchors = vec![(start, start)];
    for mark in &marking.marks {
        let runs = located.runs(&mark.passage).ok_or_else(not_placed)?;
        let story = stories[runs.iter().max_by_key(|run| run.len()).ok_or_else(not_placed)?.start];
        let own = runs.into_iter().flatten().filter(|at| stories[*at] == story);
        anchors.extend(own.clone().min().zip(own.max()));
        let mut highlights = mark.highlights.clone();
        highlights.dedup_by(|next, last| (last.end == next.start).then(|| last.end = next.end).is_some());
        for run in highlights.iter().filter_map(|stretch| located.runs(stretch)).flatten() {
            additions.highlights[run].fill(Some(COLOURS[mark.colour % COLOURS.len()]));
        }
    }
    for (id, (first, last)) in (first_id..).zip(anchors) {
        additions.opens.entry(first).or_default().push(id);
        additions.closes.entry(last).or_default().push(id);
    }
    Ok(additions)
}

/// The parts that change for the new comments, and the id of the first, which is above those of earlier comments.
fn add_comments(
    package: &mut Package,
    main: &str,
    relations: &[Relation],
    namespace: &str,
    marking: &Marking,
) -> Result<(Vec<(String, String)>, u64)> {
    let (mut changed, known) = (Vec::new(), part_of_kind(relations, "comments"));
    let (folder, file) = main.rsplit_once('/').unwrap_or(("", main));
    let name = known.map_or_else(|| resolve(folder, "comments.xml"), str::to_owned);
    let xml = match known {
        Some(part) => utf8(package, part)?,
        None => {
            format!(r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?><w:comments xmlns:w="{namespace}"/>"#)
        }
    };
    if known.is_none() {
        let links = resolve(folder, &format!("_rels/{file}.rels"));
        let list = match package.has(&links) {
            true => utf8(package, &links)?,
            false => {
                r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>"#.to_owned()
            }
        };
        let family = match namespace.contains("purl.oclc.org") {
            true => "http://purl.oclc.org/ooxml/officeDocument/relationships",
            false => "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
        };
        let link = format!(r#"Relationship Id="corpusdComments" Type="{family}/comments" Target="comments.xml"/>"#);
        changed.push((links, appended(&list, |prefix| format!("<{prefix}{link}"))?));
        let (types, part) = (utf8(package, CONTENT_TYPES)?, format!(r#"PartName="/{}""#, escape(&name)));
        if !types.contains(&part) {
            let entry = |prefix: &str| format!(r#"<{prefix}Override {part} ContentType="{COMMENTS_TYPE}"/>"#);
            changed.push((CONTENT_TYPES.to_owned(), appended(&types, entry)?));
        }
    }
    let earlier = Tree::parse(&xml)?;
    let ids = earlier.top().all("comment").filter_map(|comment| comment.attribute("id")?.parse::<u32>().ok());
    let first_id = ids.max().map_or(0, |id| u64::from(id) + 1);
    let comment = |(id, lines): (u64, &Vec<String>)| {
        let paragraph =
            |line: &String| format!(r#"<w:p><w:r><w:t xml:space="preserve">{}</w:t></w:r></w:p>"#, escape(line));
        let (date, paragraphs) = (&marking.date, String::from_iter(lines.iter().map(paragraph)));
        format!(
            r#"<w:comment w:id="{id}" w:author="{AUTHOR}" w:date="{date}" xmlns:w="{namespace}">{paragraphs}</w:comment>"#
        )
    };
    let all = [&marking.summary].into_iter().chain(marking.marks.iter().map(|mark| &mark.comment));
    changed.push((name, appended(&xml, |_| (first_id..).zip(all).map(comment).collect())?));
    Ok((changed, first_id))
}

/// The XML with more at the end of its root element. `more` is given the root's prefix.
fn appended(xml: &str, more: impl FnOnce(&str) -> String) -> Result<String> {
    let (before, tag) = xml.trim_end().rsplit_once('<').ok_or_else(|| obstacle("its XML is malformed"))?;
    let name = tag.trim_start_matches('/').split(['>', '/', ' ', '\t', '\r', '\n']).next().unwrap_or_default();
    let more = more(name.split_inclusive(':').next().filter(|prefix| prefix.ends_with(':')).unwrap_or_default());
    match tag.strip_suffix("/>") {
        Some(empty) => Ok(format!("{before}<{empty}>{more}</{name}>")),
        None if tag.starts_with('/') => Ok(format!("{before}{more}<{tag}")),
        None => Err(obstacle("its XML is malformed")),
    }
}

fn repack(bytes: &[u8], mut changed: Vec<(String, String)>) -> zip::result::ZipResult<Vec<u8>> {
    let (mut old, mut new) = (ZipArchive::new(Cursor::new(bytes))?, ZipWriter::new(Cursor::new(Vec::new())));
    let write = |new: &mut ZipWriter<Cursor<Vec<u8>>>, (name, xml): (String, String)| -> zip::result::ZipResult<()> {
        new.start_file(name, SimpleFileOptions::default())?;
        Ok(new.write_all(xml.as_bytes())?)
    };
    for index in 0..old.len() {
        let member = old.by_index_raw(index)?;
        match changed.iter().position(|(name, _)| name.as_bytes().eq_ignore_ascii_case(member.name_raw())) {
            Some(place) => write(&mut new, changed.swap_remove(place))?,
            None => new.raw_copy_file(member)?,
        }
    }
    changed.into_iter().try_for_each(|part| write(&mut new, part))?;
    Ok(new.finish()?.into_inner())
}

/// LibreOffice would fetch a linked picture or file, from this machine or another, and lay it out on the pages.
pub fn refuse_if_linked(bytes: &[u8], limits: &Limits) -> Result<()> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(zip_error)?;
    let mut package = Package::open(bytes, limits)?;
    for name in archive.file_names_raw().map(|name| String::from_utf8_lossy(name).to_lowercase()) {
        if !name.ends_with(".rels") && !name.ends_with(".xml") {
            continue;
        }
        let xml = package.xml(&name)?;
        let tree = Tree::parse(&xml)?;
        let is_harmless = |kind: &str| kind.ends_with("/hyperlink") || kind.ends_with("/attachedTemplate");
        let is_fetched = |kind: &str| kind.ends_with("/aFChunk");
        let mut links = tree.top().all("Relationship").map(|link| (link, link.attribute("Type").unwrap_or_default()));
        let codes = tree.top().all("instrText").map(|code| code.text());
        let codes: String = codes
            .chain(tree.top().all("fldSimple").filter_map(|field| Some(field.attribute("instr")?.into_owned())))
            .collect();
        if links.any(|(link, kind)| is_fetched(&kind) || (link.has("TargetMode", "External") && !is_harmless(&kind)))
            || ["INCLUDEPICTURE", "INCLUDETEXT", "DDEAUTO", "DDE "]
                .iter()
                .any(|field| codes.to_uppercase().contains(field))
        {
            return Err(obstacle("it takes in other files, which are not opened here"));
        }
    }
    Ok(())
}
