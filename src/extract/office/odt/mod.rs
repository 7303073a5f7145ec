//! Reads OpenDocument text, spreadsheets and presentations, zipped or flat.

mod styles;

use std::mem;

use styles::Styles;

use super::objects;
use super::package::{Package, resolve};
use super::xml::{Node, Tree};
use crate::Limits;
use crate::builder::Builder;
use crate::error::Result;
use crate::look::{Look, Paint};
use crate::model::{Format, Properties, RegionKind};
use crate::ocr::{Picture, Seat, Tools, read_pictures};
use crate::{dates, encoding, length, refusal};

pub fn read(bytes: &[u8], limits: &Limits, tools: &mut Tools) -> Result<(Format, Builder)> {
    let mut package = Package::open(bytes, limits)?;
    if package.optional_xml("META-INF/manifest.xml")?.contains("encryption-data") {
        return Err(refusal::locked());
    }
    let (content, styles) = (package.xml("content.xml")?, package.optional_xml("styles.xml")?);
    let (content, styles) = (Tree::parse(&content)?, Tree::parse(&styles)?);
    let (mut out, pictures) = document(content.top(), styles.top())?;
    read_pictures(&mut out, pictures, |image| package.bytes(&image.attribute("href")?).ok(), tools);
    for object in content.top().descendants().filter(|node| matches!(node.name(), "object" | "object-ole")) {
        let part = resolve("", &object.attribute("href").unwrap_or_default());
        if let Err(error) = embedded(&part, &mut package, &mut out) {
            out.part_not_read(objects::NAME, &error);
        }
    }
    package.note_damage(&mut out);
    if let Ok(meta) = Tree::parse(&package.xml("meta.xml").unwrap_or_default()) {
        out.properties = properties(meta.top());
    }
    Ok((format(content.top()), out))
}

/// An object is a file, or a folder with a document of its own.
fn embedded(part: &str, package: &mut Package, out: &mut Builder) -> Result<()> {
    if package.has(part) {
        out.enclose(objects::NAME, package.bytes(part)?);
    }
    let content = package.optional_xml(&format!("{part}/content.xml"))?;
    let content = Tree::parse(&content)?;
    if holds_prose(content.top()) {
        out.append(document(content.top(), content.top())?.0, None);
    }
    Ok(())
}

/// Charts and formulas do not.
fn holds_prose(document: Node) -> bool {
    document.find("body").is_some_and(|body| body.child("chart").is_none())
}

fn format(content: Node) -> Format {
    match content.find("body") {
        Some(body) if body.child("spreadsheet").is_some() => Format::Ods,
        Some(body) if body.child("presentation").is_some() => Format::Odp,
        _ => Format::Odt,
    }
}

pub fn read_flat(bytes: &[u8], tools: &mut Tools) -> Result<(Format, Builder)> {
    let xml = encoding::decode(bytes)?;
    let tree = Tree::parse(&xml)?;
    let (mut out, pictures) = document(tree.top(), tree.top())?;
    read_pictures(&mut out, pictures, |image| encoding::from_base64(&image.text_of("binary-data")), tools);
    out.properties = tree.top().find("meta").map(properties).unwrap_or_default();
    Ok((format(tree.top()), out))
}

fn properties(meta: Node) -> Properties {
    Properties {
        title: meta.text_of("title"),
        author: meta.text_of("initial-creator"),
        last_modified_by: meta.text_of("creator"),
        created: dates::parse(&meta.text_of("creation-date")),
        modified: dates::parse(&meta.text_of("date")),
        producer: meta.text_of("generator"),
    }
}

/// The text, and the pictures with their `image` elements.
fn document<'a>(content: Node<'a>, common: Node<'a>) -> Result<(Builder, Vec<Picture<Node<'a>>>)> {
    let body = content.find("body").ok_or_else(|| refusal::corrupt("it has no body"))?;
    let mut walk = Walk {
        styles: Styles::new([common, content]),
        notes: Vec::new(),
        pictures: Vec::new(),
        format: format(content),
        lists: 0,
    };
    let mut colours = common.all("page-layout-properties").filter_map(|page| styles::look(page).background);
    let page = Look::on(colours.any(|paint| paint != Paint::WHITE).then_some(Paint::Unknown));
    let mut out = walk.story(body, page);
    for note in mem::take(&mut walk.notes) {
        out.append(note, Some(RegionKind::Note));
    }
    let in_body = walk.pictures.len();
    // A presentation's master pages hold only prompts, such as "Click to edit".
    for furniture in common.all("master-page").filter(|_| format(content) != Format::Odp).flat_map(Node::children) {
        out.append_furniture(walk.story(furniture, page));
    }
    walk.pictures[in_body..].iter_mut().for_each(|picture| picture.seat = Seat::Margin);
    Ok((out, walk.pictures))
}

struct Walk<'a> {
    styles: Styles,
    notes: Vec<Builder>,
    pictures: Vec<Picture<Node<'a>>>,
    format: Format,
    /// How many lists are open.
    lists: usize,
}

impl<'a> Walk<'a> {
    fn story(&mut self, node: Node<'a>, look: Look) -> Builder {
        let mut out = Builder::default();
        self.children(node, look, &mut out);
        out
    }

    fn children(&mut self, node: Node<'a>, look: Look, out: &mut Builder) {
        node.children().for_each(|child| self.node(child, look, out));
    }

    fn node(&mut self, node: Node<'a>, around: Look, out: &mut Builder) {
        if let Some(text) = node.as_text() {
            return out.push(&text, &around);
        }
        let (style, start) = (self.styles.of(node), out.mark());
        let look = Look { indent: style.look.indent.filter(|_| self.lists == 0), ..style.look }.over(around);
        match node.name() {
            "p" | "h" => {
                if style.starts_page {
                    out.page_break();
                }
                self.children(node, look, out);
                out.end_paragraph(style.kind.or((node.name() == "h").then_some(RegionKind::Heading)));
                if style.ends_page {
                    out.page_break();
                }
            }
            "list" => {
                self.lists += 1;
                self.children(node, look, out);
                self.lists -= 1;
            }
            "s" => out.push(" ", &look),
            "tab" | "tab-stop" => out.push("\t", &look),
            "line-break" => out.line(),
            "table-row" => {
                self.children(node, look, out);
                out.end_row(start);
            }
            "table-cell" => {
                self.children(node, look, out);
                out.label(RegionKind::TableCell, start);
            }
            "note-body" | "footnote-body" | "endnote-body" => {
                let note = self.story(node, Look { marked: look.marked, ..Look::default() });
                out.point_to_note(note.text());
                self.notes.push(note);
            }
            "page" if self.format == Format::Odp => {
                out.start_page();
                self.children(node, look, out);
            }
            "table" if self.format == Format::Ods => {
                out.start_page();
                self.children(node, look, out);
            }
            "notes" => out.append(self.story(node, look), Some(RegionKind::Note)),
            "object" if holds_prose(node) => {
                node.find("body").into_iter().for_each(|body| self.children(body, look, out))
            }
            "object-ole" => {
                encoding::from_base64(&node.text()).into_iter().for_each(|file| out.enclose(objects::NAME, file));
            }
            "section" if node.has("display", "none") => self.children(node, Look { marked: Some(true), ..look }, out),
            "frame" | "custom-shape" | "rect" | "ellipse" | "g" => {
                if style.is_behind {
                    out.backdrop();
                }
                // The picture beside an object or a table is only its preview.
                let is_preview = node.children().any(|child| matches!(child.name(), "object" | "object-ole" | "table"));
                self.pictures.extend(picture(node, out.seat()).filter(|_| !is_preview));
                let inside = Look { marked: around.marked, ..Look::on(Some(Paint::Unknown)) };
                let mut text_box = Builder::default();
                for child in node.children().filter(|child| !matches!(child.name(), "title" | "desc")) {
                    self.node(child, inside, &mut text_box);
                }
                match node.attribute("class").as_deref() {
                    _ if self.format != Format::Odp => out.float(text_box),
                    Some("title") => out.append(text_box, Some(RegionKind::Heading)),
                    _ => out.append(text_box, None),
                }
            }
            "tracked-changes" | "annotation" | "note-citation" | "footnote-citation" | "endnote-citation"
            | "binary-data" | "object" | "forms" | "number" | "ruby-text" | "script" => {}
            // The patterns from which an index is made.
            name if name.ends_with("-source") => {}
            _ => self.children(node, look, out),
        }
    }
}

fn picture(frame: Node, seat: Seat) -> Option<Picture<Node>> {
    let centimetres = |name| length::centimetres(&frame.attribute(name)?);
    // A vector picture is followed by a bitmap of it.
    let image = frame.children().filter(|child| child.name() == "image").last()?;
    Some(Picture { width_cm: centimetres("width")?, height_cm: centimetres("height")?, seat, source: image })
}
