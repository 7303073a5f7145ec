//! Walks one story of a Word document: the body, a note, a header or a text box.

use std::mem;

use super::styles::{Styles, is_set, run_look, shading};
use crate::extract::builder::Builder;
use crate::extract::length::{self, EMUS_PER_CM};
use crate::extract::look::{Look, Paint};
use crate::extract::ocr::Picture;
use crate::extract::office::xml::Node;
use crate::model::RegionKind;

/// No page is this many centimetres wide or high, so a text box placed further out is off it.
const OFF_PAGE_CM: f32 = 60.0;

pub struct Story<'a> {
    styles: &'a Styles,
    /// Reads an embedded file or diagram by the id of its link.
    embed: &'a mut dyn FnMut(&str) -> Builder,
    /// For each open field, whether its code is still being read. Only its result is text.
    fields: Vec<bool>,
    pictures: Vec<Picture<String>>,
}

impl<'a> Story<'a> {
    pub fn new(styles: &'a Styles, embed: &'a mut dyn FnMut(&str) -> Builder) -> Self {
        Self { styles, embed, fields: Vec::new(), pictures: Vec::new() }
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
                self.children(node, properties.map(run_look).unwrap_or_default().over(style.look).over(look), out);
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
            "fldChar" => match (node.attribute("fldCharType").as_deref(), self.fields.last_mut()) {
                (Some("begin"), _) => self.fields.push(true),
                (Some("separate"), Some(in_code)) => *in_code = false,
                _ => drop(self.fields.pop()),
            },
            "tbl" => {
                let properties = node.child("tblPr");
                let by_style = self.styles.named(properties, "tblStyle").filter(|style| style.shades_cells);
                let background = properties.and_then(shading).or(by_style.map(|_| Paint::Unknown));
                self.children(node, Look::on(background).over(look), out);
            }
            "tc" => {
                let start = out.mark();
                self.children(node, Look::on(node.child("tcPr").and_then(shading)).over(look), out);
                out.label(RegionKind::TableCell, start);
            }
            "drawing" | "pict" | "object" => self.drawing(node, look, out),
            "altChunk" => out.append((self.embed)(&node.attribute("id").unwrap_or_default()), None),
            "AlternateContent" => {
                // The branches say the same thing in newer and older ways.
                let branch = node.child("Choice").filter(|choice| choice.children().next().is_some());
                branch.or(node.child("Fallback")).into_iter().for_each(|branch| self.children(branch, look, out));
            }
            "del" | "moveFrom" | "rt" | "pPr" | "rPr" | "sdtPr" | "sectPr" | "footnote" | "endnote" => {}
            _ => self.children(node, look, out),
        }
    }

    fn paragraph(&mut self, node: Node, look: Look, out: &mut Builder) {
        let properties = node.child("pPr");
        let property = |name| properties?.child(name);
        let style = self.styles.named(properties, "pStyle").unwrap_or(self.styles.normal);
        if property("pageBreakBefore").is_some_and(is_set) {
            out.page_break();
        }
        self.children(node, Look::on(properties.and_then(shading)).over(style.look).over(look), out);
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
        if let Some(((width, height), id)) = extent.zip(node.find("blip").and_then(|blip| blip.attribute("embed"))) {
            let (width_cm, height_cm) = (width / EMUS_PER_CM, height / EMUS_PER_CM);
            self.pictures.push(Picture { width_cm, height_cm, source: id.into() });
        }
        self.pictures.extend(node.all("shape").filter_map(legacy_picture));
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
                "Fallback" => {}
                _ => self.text_boxes(child, look, out),
            }
        }
    }
}

/// Word keeps pictures as VML shapes in a document that began as a DOC.
fn legacy_picture(shape: Node) -> Option<Picture<String>> {
    let (image, style) = (shape.child("imagedata")?, shape.attribute("style")?);
    let id = image.attribute("id").or(image.attribute("src"))?;
    let side = |name: &str| {
        let mut declarations = style.split(';').filter_map(|declaration| declaration.split_once(':'));
        let (_, value) = declarations.find(|(property, _)| property.trim() == name)?;
        length::centimetres(value.trim())
    };
    Some(Picture { width_cm: side("width")?, height_cm: side("height")?, source: id.into() })
}
