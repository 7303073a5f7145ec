//! Reads PPTX: each slide is a page, with its speaker's notes after it.

use super::alternatives::shown_branch;
use super::package::{Package, Relation, part_by_id, part_of_kind};
use super::xml::{Node, Tree};
use crate::Limits;
use crate::builder::Builder;
use crate::error::Result;
use crate::length::EMUS_PER_CM;
use crate::look::{FAINT_OPACITY, Look, Paint};
use crate::model::RegionKind;
use crate::ocr::{Picture, Seat, Tools, read_pictures};

/// DrawingML's whole, for an opacity.
const OPAQUE: f32 = 100_000.0;

pub fn read(bytes: &[u8], limits: &Limits, tools: &mut Tools) -> Result<Builder> {
    let mut package = Package::open(bytes, limits)?;
    let main = package.main_part("ppt/presentation.xml")?;
    let (xml, links) = (package.xml(&main)?, package.relations(&main)?);
    let tree = Tree::parse(&xml)?;
    let size = tree.top().find("sldSz").and_then(|size| size.number("cx").zip(size.number("cy")));
    let (mut out, mut pictures) = (Builder::default(), Vec::new());
    for part in tree.top().all("sldId").filter_map(|slide| part_by_id(&links, &slide.attribute("r:id")?)) {
        let (xml, relations) = (package.xml(part)?, package.relations(part)?);
        let tree = Tree::parse(&xml)?;
        // Only white text on a slide that is plainly white is called hidden.
        let is_white = has_white_text(tree.top()) && is_plain_white(tree.top(), &relations, &mut package)?;
        out.start_page();
        Slide { size, out: &mut out }.children(tree.top(), Look::on((!is_white).then_some(Paint::Unknown)));
        pictures.extend(tree.top().all("pic").filter_map(|node| picture(node, &relations, out.seat())));
        package.enclose_objects(tree.top(), &relations, &mut out);
        for data in relations.iter().filter(|relation| relation.kind == "diagramData") {
            out.append(diagram(Tree::parse(&package.xml(&data.part)?)?.top()), None);
        }
        if let Some(notes) = part_of_kind(&relations, "notesSlide") {
            out.append(diagram(Tree::parse(&package.xml(notes)?)?.top()), Some(RegionKind::Note));
        }
    }
    // One picture on every slide is a background.
    pictures.sort_by(|a, b| a.source.len().cmp(&b.source.len()).then_with(|| a.source.cmp(&b.source)));
    pictures.dedup_by(|a, b| a.source == b.source);
    read_pictures(&mut out, pictures, |part| package.bytes(&part).ok(), tools);
    package.note_damage(&mut out);
    out.properties = package.properties();
    Ok(out)
}

/// The text of any DrawingML part.
pub fn diagram(part: Node) -> Builder {
    let mut out = Builder::default();
    Slide { size: None, out: &mut out }.children(part, Look::on(Some(Paint::Unknown)));
    out
}

fn picture(node: Node, relations: &[Relation], seat: Seat) -> Option<Picture<String>> {
    let extent = node.find("xfrm")?.child("ext")?;
    let link = node.find("blip").and_then(|blip| blip.attribute("embed").or(blip.attribute("link")))?;
    let source = part_by_id(relations, &link).unwrap_or_default().to_owned();
    Some(Picture {
        width_cm: extent.number("cx")? / EMUS_PER_CM,
        height_cm: extent.number("cy")? / EMUS_PER_CM,
        seat,
        source,
    })
}

fn has_white_text(slide: Node) -> bool {
    slide.all("rPr").filter_map(fill).any(|paint| paint.blends_into(Paint::WHITE))
}

/// True if neither the slide nor its layout and master put a colour or a picture anywhere.
fn is_plain_white(part: Node, relations: &[Relation], package: &mut Package) -> Result<bool> {
    let is_plain = |part: Node| {
        let is_painted = |node: Node| match node.name() {
            "pic" | "blipFill" | "gradFill" | "fillRef" => true,
            "spPr" | "bgPr" => fill(node).is_some_and(|paint| paint != Paint::WHITE),
            "bgRef" => colour(node) != Paint::WHITE,
            "clrMap" | "overrideClrMapping" => !node.has("bg1", "lt1"),
            _ => false,
        };
        !part.descendants().any(is_painted)
    };
    let mut is_white = is_plain(part);
    if let Some(layout) = part_of_kind(relations, "slideLayout") {
        let above = package.relations(layout)?;
        for part in [layout].into_iter().chain(part_of_kind(&above, "slideMaster")) {
            is_white &= is_plain(Tree::parse(&package.xml(part)?)?.top());
        }
    }
    Ok(is_white)
}

fn fill(properties: Node) -> Option<Paint> {
    properties.child("solidFill").map(colour)
}

fn colour(holder: Node) -> Paint {
    let unshaded = holder.children().find(|colour| colour.children().next().is_none() && colour.as_text().is_none());
    match unshaded.and_then(|colour| colour.attribute("val")).as_deref() {
        Some("bg1" | "white") => Paint::WHITE,
        value => value.and_then(Paint::from_hex).unwrap_or(Paint::Unknown),
    }
}

struct Slide<'a> {
    size: Option<(f32, f32)>,
    out: &'a mut Builder,
}

impl Slide<'_> {
    fn children(&mut self, node: Node, look: Look) {
        node.children().for_each(|child| self.node(child, look));
    }

    fn node(&mut self, node: Node, look: Look) {
        let start = self.out.mark();
        match node.name() {
            "sp" => {
                self.children(node, self.shape_look(node).over(look));
                match node.find("ph").and_then(|holder| holder.attribute("type")).as_deref() {
                    Some("title" | "ctrTitle") => self.out.label(RegionKind::Heading, start),
                    Some("sldNum" | "ftr" | "hdr" | "dt") => self.out.label(RegionKind::PageFurniture, start),
                    _ => {}
                }
            }
            // A group places its shapes on a scale of its own.
            "grpSp" => Slide { size: None, out: self.out }.children(node, look),
            "tr" => {
                self.children(node, look);
                self.out.end_row(start);
            }
            "tc" => {
                self.children(node, Look::on(Some(Paint::Unknown)).over(look));
                self.out.label(RegionKind::TableCell, start);
            }
            "p" => {
                self.children(node, look);
                self.out.end_paragraph(None);
            }
            "r" | "fld" => {
                self.out.push(&node.text_of("t"), &node.child("rPr").map(run_look).unwrap_or(look).over(look))
            }
            "br" => self.out.line(),
            "AlternateContent" => shown_branch(node).into_iter().for_each(|branch| self.children(branch, look)),
            _ => self.children(node, look),
        }
    }

    fn shape_look(&self, shape: Node) -> Look {
        let is_outside = || {
            let (frame, (width, height)) = (shape.child("spPr")?.child("xfrm")?, self.size?);
            let (x, y) = frame.child("off").and_then(|at| at.number("x").zip(at.number("y")))?;
            let (cx, cy) = frame.child("ext").and_then(|extent| extent.number("cx").zip(extent.number("cy")))?;
            Some(x >= width || y >= height || x + cx < 0.0 || y + cy < 0.0)
        };
        let marked = shape.find("cNvPr").map(|names| names.has("hidden", "1"));
        Look { off_page: is_outside(), marked, ..Look::on(shape.child("spPr").and_then(fill)) }
    }
}

fn run_look(properties: Node) -> Look {
    let opacity = properties.child("solidFill").and_then(|fill| fill.find("alpha")?.number("val"));
    let is_unfilled = properties.child("noFill").is_some() && properties.child("ln").is_none();
    Look {
        colour: fill(properties),
        background: properties.child("highlight").map(colour),
        points: properties.number("sz").map(|hundredths| hundredths / 100.0),
        transparent: Some(is_unfilled || opacity.is_some_and(|opacity| opacity < OPAQUE * FAINT_OPACITY)),
        ..Look::default()
    }
}
