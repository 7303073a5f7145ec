//! Reads DOCX, transitional and strict.

pub mod flat;
mod story;
mod styles;
mod theme;

use foldhash::HashSet;
use story::Story;
use styles::Styles;
use theme::Theme;

use super::package::{Package, part_by_id, part_of_kind};
use super::xml::{Node, Tree};
use super::{pptx, rtf};
use crate::Limits;
use crate::builder::Builder;
use crate::error::{Error, Result};
use crate::look::{Look, Paint};
use crate::model::RegionKind;
use crate::ocr::{Picture, Seat, Tools, read_pictures};
use crate::sniff::{self, FileType, Kind};
use crate::{encoding, html, refusal};

pub fn read(bytes: &[u8], limits: &Limits, tools: &mut Tools) -> Result<Builder> {
    read_nested(bytes, limits, tools, 1)
}

fn read_nested(bytes: &[u8], limits: &Limits, tools: &mut Tools, depth: u32) -> Result<Builder> {
    let mut package = Package::open(bytes, limits)?;
    let main = package.main_part("word/document.xml")?;
    let relations = package.relations(&main)?;
    let styles = package.optional_xml(part_of_kind(&relations, "styles").unwrap_or("word/styles.xml"))?;
    let theme = part_of_kind(&relations, "theme").and_then(|part| package.xml(part).ok()).unwrap_or_default();
    let theme = Tree::parse(&theme).map(|theme| Theme::new(theme.top())).unwrap_or_default();
    let styles = Styles::new(Tree::parse(&styles)?.top(), theme);
    let note_parts = [("footnotes", "word/footnotes.xml"), ("endnotes", "word/endnotes.xml")]
        .map(|(kind, usual)| part_of_kind(&relations, kind).unwrap_or(usual));
    let notes = [package.optional_xml(note_parts[0])?, package.optional_xml(note_parts[1])?];
    let notes = [Tree::parse(&notes[0])?, Tree::parse(&notes[1])?];
    let xml = package.xml(&main)?;
    let tree = Tree::parse(&xml)?;
    let body = tree.top().find("body").ok_or_else(|| refusal::corrupt("it has no body"))?;
    let page = page_look(tree.top());

    let mut embed = |id: &str| {
        let part = part_by_id(&relations, id).ok_or_else(|| refusal::corrupt("it is missing"));
        part.and_then(|part| embedded(part, &package.bytes(part)?, limits, tools, depth)).unwrap_or_else(unread_part)
    };
    let mut story = Story::new(&styles, &mut embed);
    notes.iter().for_each(|part| story.meet_notes(part.top()));
    let mut out = story.read(body, page);
    let pictures = story.take_pictures();
    read_pictures(&mut out, pictures, |id| package.bytes(part_by_id(&relations, &id)?).ok(), tools);

    let mut nothing = |_: &str| Builder::default();
    let mut story = Story::new(&styles, &mut nothing);
    package.enclose_objects(body, &relations, &mut out);
    for (part, notes) in note_parts.into_iter().zip(&notes) {
        append_notes(notes.top(), body, page, &mut story, &mut out);
        let links = package.relations(part)?;
        read_pictures(&mut out, story.take_pictures(), |id| package.bytes(part_by_id(&links, &id)?).ok(), tools);
        package.enclose_objects(notes.top(), &links, &mut out);
    }
    let (mut margins, mut pictures) = (Vec::new(), Vec::new());
    for relation in relations.iter().filter(|relation| matches!(&*relation.kind, "header" | "footer")) {
        margins.push(story.read(Tree::parse(&package.xml(&relation.part)?)?.top(), page));
        let links = package.relations(&relation.part)?;
        for Picture { width_cm, height_cm, source, .. } in story.take_pictures() {
            let source = part_by_id(&links, &source).map(str::to_owned);
            pictures.push(Picture { width_cm, height_cm, seat: Seat::Margin, source });
        }
    }
    read_pictures(&mut out, pictures, |part| package.bytes(&part?).ok(), tools);
    margins.into_iter().for_each(|margin| out.append_furniture(margin));
    package.note_damage(&mut out);
    out.properties = package.properties();
    Ok(out)
}

fn unread_part(cause: Error) -> Builder {
    let mut out = Builder::default();
    out.not_read(format!("an embedded part was not checked: {cause}"), Vec::new());
    out
}

fn page_look(top: Node) -> Look {
    let background = top.find("document").and_then(|document| document.child("background"));
    Look::on(background.and_then(|background| Paint::from_hex(&background.attribute("color")?)))
}

/// A note that nothing points to is not shown, so it could be padding.
fn append_notes(top: Node, body: Node, page: Look, story: &mut Story, out: &mut Builder) {
    for (name, reference) in [("footnote", "footnoteReference"), ("endnote", "endnoteReference")] {
        let mut notes =
            top.all(name).filter(|note| note.attribute("type").is_none_or(|kind| kind == "normal")).peekable();
        if notes.peek().is_some() {
            let shown: HashSet<_> = body.all(reference).map(|node| node.attribute("id")).collect();
            for note in notes {
                let marked = note.attribute("id").is_some_and(|id| !shown.contains(&Some(id))).then_some(true);
                out.append(story.read(note, Look { marked, ..page }), Some(RegionKind::Note));
            }
        }
    }
}

/// A file that Word merges into the document when it opens it, or the text of a SmartArt diagram.
fn embedded(part: &str, bytes: &[u8], limits: &Limits, tools: &mut Tools, depth: u32) -> Result<Builder> {
    match sniff::kind(part, bytes)? {
        Kind::Document(FileType::Html) => html::read(bytes, ""),
        Kind::Document(FileType::WebArchive) => html::read_archive(bytes),
        Kind::Document(FileType::Rtf) => rtf::read(bytes, tools),
        Kind::Document(FileType::WordXml) => flat::read(bytes, tools),
        Kind::Document(FileType::Docx) if depth < limits.max_archive_depth => {
            read_nested(bytes, limits, tools, depth + 1)
        }
        Kind::Data => Ok(pptx::diagram(Tree::parse(&encoding::decode(bytes)?)?.top())),
        Kind::Text if part.ends_with(".mht") => html::read_archive(bytes),
        Kind::Text => Ok(Builder::unchanged(encoding::decode(bytes)?)),
        _ => Err(refusal::unsupported("another kind of file")),
    }
}
