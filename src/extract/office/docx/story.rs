//! Walks one story of a Word document: the body, a note, a header or a text box.

use std::mem;

use foldhash::HashSet;

use super::styles::{Styles, indent, is_set};
use crate::builder::Builder;
use crate::length::{self, EMUS_PER_CM};
use crate::look::{Look, Paint};
use crate::model::RegionKind;
use crate::ocr::{Picture, Seat};
use crate::office::alternatives::shown_branch;
use crate::office::xml::Node;
use crate::office::{fields, objects};
use crate::structure::cites_a_work;

/// No page is this many centimetres wide or high, so a text box placed further out is off it.
const OFF_PAGE_CM: f32 = 60.0;

pub struct Story<'a> {
    styles: &'a Styles,
    /// Reads an embedded file or diagram by the id of its link.
    embed: &'a mut dyn FnMut(&str) -> Builder,
    /// For each open field, whether its code is still being read. Only its result is text.
    fields: Vec<bool>,
    /// The code of the innermost open field, and how it looks.
    instruction: (String, Look),
    pictures: Vec<Picture<String>>,
    /// The kind and id of each note that names a work.
    citing: HashSet<(String, String)>,
}

impl<'a> Story<'a> {
    pub fn new(styles: &'a Styles, embed: &'a mut dyn FnMut(&str) -> Builder) -> Self {
        Self {
            styles,
            embed,
            fields: Vec::new(),
            instruction: Default::default(),
            pictures: Vec::new(),
            citing: HashSet::default(),
        }
    }

    /// Learns which of the notes in a part name a work, before their marks are met.
    pub fn meet_notes(&mut self, part: Node) {
        for note in part.descendants().filter(|node| matches!(node.name(), "footnote" | "endnote")) {
            if let Some(id) = note.attribute("id").filter(|_| cites_a_work(&plain_text(note))) {
                self.citing.insert((format!("{}Reference", note.name()), id.into()));
            }
        }
    }

    pub fn read(&mut self, node: Node, look: Look) -> Builder {
        let mut out = Builder::default();
        let outer_fields = mem::take(&mut self.fields);
        self.children(node, look.over(self.styles.defaults), &mut out);
        self.fields = outer_fields;
        out
    }

    /// The pictures met so far, with the ids of their links.
    pub fn take_pictures(&mut self) -> Vec<Picture<String>> {
        mem::take(&mut self.pictures)
    }

    fn children(&mut self, node: Node, look: Look, out: &mut Builder) {
        node.children().for_each(|child| self.node(child, look, out));
    }

    fn node(&mut self, node: Node, look: Look, out: &mut Builder) {
        match node.name() {
            "p" => self.paragraph(node, look, out),
            "r" => {
                let properties = node.child("rPr");
                let style = self.styles.named(properties, "rStyle").unwrap_or_default();
                self.children(node, self.styles.run_look(properties).over(style.look).over(look), out);
            }
            "t" if self.fields.last() == Some(&true) => {}
            "t" => node.children().filter_map(Node::as_text).for_each(|text| out.push(&text, &look)),
            "tab" | "ptab" => out.push("\t", &look),
            "noBreakHyphen" => out.push("-", &look),
            "br" if node.has("type", "page") => {
                out.line();
                out.page_break();
            }
            "br" | "cr" => out.line(),
            "fldChar" => self.field_mark(node, out),
            "instrText" => {
                self.instruction.0.push_str(&node.text());
                self.instruction.1 = look;
            }
            "fldSimple" if node.find("t").is_none() => {
                out.push(fields::shown_text(&node.attribute("instr").unwrap_or_default()).unwrap_or_default(), &look);
                self.children(node, look, out);
            }
            name @ ("footnoteReference" | "endnoteReference") => {
                if self.citing.contains(&(name.to_owned(), node.attribute("id").unwrap_or_default().into())) {
                    out.point_to_citation();
                }
            }
            // Word 2003 keeps a note where its mark stands.
            "footnote" | "endnote" => out.point_to_note(&plain_text(node)),
            "bdo" if node.has("val", "rtl") => {
                out.push("\u{202e}", &look);
                self.children(node, look, out);
                out.push("\u{202c}", &look);
            }
            "fName" => {
                self.children(node, look, out);
                out.space();
            }
            "tbl" => {
                let properties = node.child("tblPr");
                let by_style = self.styles.named(properties, "tblStyle").filter(|style| style.shades_cells);
                let background = self.styles.shading(properties).or(by_style.map(|_| Paint::Unknown));
                self.children(node, Look::on(background).over(look), out);
            }
            "tr" => {
                let start = out.mark();
                self.children(node, look, out);
                out.end_row(start);
            }
            "tc" => {
                let start = out.mark();
                self.children(node, Look::on(self.styles.shading(node.child("tcPr"))).over(look), out);
                out.label(RegionKind::TableCell, start);
            }
            "drawing" | "pict" | "object" => self.drawing(node, look, out),
            "altChunk" => out.append((self.embed)(&node.attribute("id").unwrap_or_default()), None),
            "AlternateContent" => shown_branch(node).into_iter().for_each(|branch| self.children(branch, look, out)),
            "del" | "moveFrom" | "rt" | "pPr" | "rPr" | "sdtPr" | "sectPr" => {}
            _ => self.children(node, look, out),
        }
    }

    fn field_mark(&mut self, mark: Node, out: &mut Builder) {
        let (instruction, look) = mem::take(&mut self.instruction);
        match (mark.attribute("fldCharType").as_deref(), self.fields.last_mut()) {
            (Some("begin"), _) => self.fields.push(true),
            (Some("separate"), Some(in_code)) => *in_code = false,
            _ => drop(self.fields.pop()),
        }
        out.push(fields::shown_text(&instruction).unwrap_or_default(), &look);
    }

    fn paragraph(&mut self, node: Node, look: Look, out: &mut Builder) {
        let properties = node.child("pPr");
        let property = |name| properties?.child(name);
        let style = self.styles.named(properties, "pStyle").unwrap_or(self.styles.normal);
        if property("pageBreakBefore").is_some_and(is_set) {
            out.page_break();
        }
        let own = Look { indent: properties.and_then(indent), ..Look::on(self.styles.shading(properties)) };
        self.children(node, own.over(style.look).over(look), out);
        // A field's code ends with its paragraph, so one left open cannot swallow the document.
        self.fields.fill(false);
        // Deleting the mark at the end of a paragraph joins it to the next.
        if property("rPr").is_none_or(|mark| mark.child("del").is_none()) {
            out.end_paragraph(style.kind);
        }
        if property("sectPr").is_some() {
            out.page_break();
        }
    }

    fn drawing(&mut self, node: Node, look: Look, out: &mut Builder) {
        let is_behind = |shape: Node| shape.attribute("style").is_some_and(|style| style.contains("z-index:-"));
        if node.child("anchor").is_some_and(|anchor| anchor.has("behindDoc", "1")) || node.children().any(is_behind) {
            out.backdrop();
        }
        let extent = node.find("extent").and_then(|extent| extent.number("cx").zip(extent.number("cy")));
        if let Some((width, height)) = extent {
            // Each picture of a group is taken to be as large as the group.
            let (width_cm, height_cm) = (width / EMUS_PER_CM, height / EMUS_PER_CM);
            let links = node.all("blip").filter_map(|blip| blip.attribute("embed").or(blip.attribute("link")));
            self.pictures.extend(links.map(|id| Picture { width_cm, height_cm, seat: out.seat(), source: id.into() }));
        }
        // The picture of an embedded object shows what is read from the object itself.
        let class = node
            .child("OLEObject")
            .filter(|object| object.has("Type", "Embed"))
            .and_then(|object| object.attribute("ProgID"));
        if class.is_none_or(|class| objects::holds_no_prose(&class)) {
            self.pictures.extend(node.all("shape").filter_map(|shape| legacy_picture(shape, out.seat())));
        }
        // WordArt keeps its words in an attribute.
        for words in node.all("textpath").filter_map(|path| path.attribute("string")) {
            out.float(Builder::unchanged(words.into()));
        }
        if let Some(diagram) = node.find("relIds").and_then(|ids| ids.attribute("dm")) {
            out.float((self.embed)(&diagram));
        }
        let mut offsets = node.all("posOffset").filter_map(|offset| offset.text().trim().parse::<f32>().ok());
        let off_page = offsets.any(|offset| offset.abs() > OFF_PAGE_CM * EMUS_PER_CM).then_some(true);
        let inside = Look { background: Some(Paint::Unknown), off_page, marked: look.marked, ..Look::default() };
        self.text_boxes(node, inside, out);
    }

    fn text_boxes(&mut self, node: Node, look: Look, out: &mut Builder) {
        for child in node.children() {
            match child.name() {
                "txbxContent" => out.float(self.read(child, look)),
                "AlternateContent" => {
                    shown_branch(child).into_iter().for_each(|branch| self.text_boxes(branch, look, out))
                }
                _ => self.text_boxes(child, look, out),
            }
        }
    }
}

fn plain_text(note: Node) -> String {
    note.all("p").map(|paragraph| paragraph.all("t").map(Node::text).collect::<String>() + " ").collect()
}

/// Word keeps pictures as VML shapes in a document that began as a DOC.
fn legacy_picture(shape: Node, seat: Seat) -> Option<Picture<String>> {
    let (image, style) = (shape.child("imagedata")?, shape.attribute("style")?);
    let id = image.attribute("id").or(image.attribute("src")).or(image.attribute("href"))?;
    let side = |name: &str| {
        let mut declarations = style.split(';').filter_map(|declaration| declaration.split_once(':'));
        let (_, value) = declarations.find(|(property, _)| property.trim() == name)?;
        length::centimetres(value.trim())
    };
    Some(Picture { width_cm: side("width")?, height_cm: side("height")?, seat, source: id.into() })
}
