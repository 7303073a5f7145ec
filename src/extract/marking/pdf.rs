//! Marks a PDF with highlight annotations, and adds the summary as a last page. The pages' own content is not touched.

use std::collections::BTreeMap;
use std::ops::Range;

use kurbo::{Point, Rect};
use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream, dictionary, text_string};

use super::letters::Located;
use super::{AUTHOR, Marking, not_placed, obstacle};
use crate::error::Result;
use crate::pdf::places::{self, Placed};

const COLOURS: [[f64; 3]; 4] = [[1.0, 0.93, 0.45], [0.62, 0.86, 1.0], [0.65, 0.95, 0.65], [0.92, 0.78, 1.0]];
/// The summary's page is A4, in points.
const PAGE: [i64; 4] = [0, 0, 595, 842];
const MARGIN: i64 = 56;
const LEADING: i64 = 14;
/// Of Helvetica at 10 points, even in capitals, about this many letters fit a line.
const LINE_LETTERS: usize = 80;
/// The flag that has an annotation printed.
const PRINTED: i64 = 4;

pub fn mark(bytes: Vec<u8>, marking: &Marking) -> Result<Vec<u8>> {
    let unwritable = |cause: lopdf::Error| obstacle("the PDF cannot be written again").hint(format!(" ({cause})"));
    let mut document = Document::load_mem(&bytes).map_err(unwritable)?;
    let pages = Vec::from_iter(document.page_iter());
    let glyphs = places::of(bytes, pages.len()).filter(|_| !document.is_encrypted());
    let glyphs = glyphs.ok_or_else(|| obstacle("the PDF is damaged or locked"))?;
    let letters = Vec::from_iter(glyphs.iter().map(|glyph| glyph.letter));
    let (located, mut summary) = (Located::new(&marking.text, &letters), marking.summary.clone());
    for mark in &marking.marks {
        let Some(whole) = located.runs(&mark.passage).filter(|runs| !runs.is_empty()) else {
            summary.extend(marking.is_rebuilt.then(|| format!("Not marked on the pages: {}", mark.comment.join(" "))));
            if marking.is_rebuilt { continue } else { return Err(not_placed()) }
        };
        // A passage that a closer one covers has no highlight of its own, and its comment still needs a place.
        let mut stretches = mark.highlights.clone();
        stretches.dedup_by(|next, last| (last.end == next.start).then(|| last.end = next.end).is_some());
        let own = Vec::from_iter(stretches.iter().filter_map(|stretch| located.runs(stretch)).flatten());
        for (page, lines) in lines(&glyphs, if own.is_empty() { whole } else { own }) {
            let corners = || lines.iter().flatten();
            let bounds =
                corners().map(|point| Rect::from_points(*point, *point)).reduce(|a, b| a.union(b)).unwrap_or_default();
            let annotation = dictionary! {
                "Subtype" => "Highlight",
                "Rect" => numbers([bounds.x0, bounds.y0, bounds.x1, bounds.y1]),
                "QuadPoints" => numbers(corners().flat_map(|point| [point.x, point.y])),
                "C" => numbers(COLOURS[mark.colour % COLOURS.len()]),
            };
            annotate(&mut document, pages[page], annotation, &mark.comment).map_err(unwritable)?;
        }
    }
    add_summary(&mut document, &summary).map_err(unwritable)?;
    let mut file = Vec::new();
    document.save_to(&mut file).map_err(|cause| unwritable(cause.into()))?;
    Ok(file)
}

fn numbers(values: impl IntoIterator<Item = f64>) -> Vec<Object> {
    let rounded = |value: f64| if value.is_finite() { (value * 100.0).round() / 100.0 } else { 0.0 };
    values.into_iter().map(|value| Object::Real(rounded(value))).collect()
}

/// For each page, the corners of each line of these glyphs.
fn lines(glyphs: &[Placed], runs: Vec<Range<usize>>) -> BTreeMap<usize, Vec<[Point; 4]>> {
    let mut pages = BTreeMap::<usize, Vec<[Point; 4]>>::new();
    for line in runs.into_iter().flat_map(|run| glyphs[run].chunk_by(Placed::adjoins)) {
        if let (Some(first), Some(last)) = (line.first(), line.last()) {
            let ([top_left, _, bottom_left, _], [_, top_right, _, bottom_right]) = (first.corners, last.corners);
            pages.entry(first.page).or_default().push([top_left, top_right, bottom_left, bottom_right]);
        }
    }
    pages
}

fn annotate(
    document: &mut Document,
    page: ObjectId,
    mut annotation: Dictionary,
    comment: &[String],
) -> lopdf::Result<()> {
    annotation.extend(&dictionary! {
        "Type" => "Annot",
        "P" => page,
        "F" => PRINTED,
        "T" => text_string(AUTHOR),
        "Contents" => text_string(&comment.join("\n")),
    });
    let known = document.get_dictionary(page)?.get_deref(b"Annots", document).and_then(Object::as_array);
    let mut all = known.cloned().unwrap_or_default();
    all.push(document.try_add_object(annotation)?.into());
    document.get_dictionary_mut(page)?.set("Annots", all);
    Ok(())
}

fn wrapped(paragraph: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in paragraph.split(' ') {
        for piece in Vec::from_iter(word.chars()).chunks(LINE_LETTERS) {
            match lines.last_mut().filter(|line| line.chars().count() + piece.len() <= LINE_LETTERS) {
                Some(line) => line.extend(piece.iter().chain([&' '])),
                None => lines.push(piece.iter().chain([&' ']).collect()),
            }
        }
    }
    lines
}

/// The page's font is one that every viewer has, and writes only Western languages.
fn western(letter: char) -> Option<u8> {
    let mut buffer = [0; 4];
    let (bytes, _, is_lost) = encoding_rs::WINDOWS_1252.encode(letter.encode_utf8(&mut buffer));
    bytes.first().copied().filter(|_| !is_lost)
}

fn add_summary(document: &mut Document, summary: &[String]) -> lopdf::Result<()> {
    let root = document.catalog()?.get(b"Pages")?.as_reference()?;
    let font = |name: &str| dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => name, "Encoding" => "WinAnsiEncoding" };
    let resources =
        dictionary! { "Font" => dictionary! { "Plain" => font("Helvetica"), "Bold" => font("Helvetica-Bold") } };
    let is_western = summary.iter().flat_map(|line| line.chars()).all(|letter| western(letter).is_some());
    let hint =
        (!is_western).then(|| "The note in this page’s corner has the letters that are shown as “?”.".to_owned());
    let lines = summary.iter().chain(&hint).enumerate().flat_map(|(place, paragraph)| {
        wrapped(paragraph).into_iter().map(move |line| (if place == 0 { "Bold" } else { "Plain" }, line))
    });
    for lines in Vec::from_iter(lines).chunks(((PAGE[3] - 2 * MARGIN) / LEADING) as usize) {
        let mut operations =
            vec![Operation::new("BT", vec![]), Operation::new("Td", vec![MARGIN.into(), (PAGE[3] - MARGIN).into()])];
        for (font, line) in lines {
            let letters = Vec::from_iter(line.chars().map(|letter| western(letter).unwrap_or(b'?')));
            operations.push(Operation::new("Tf", vec![(*font).into(), 10.into()]));
            operations.push(Operation::new("Tj", vec![Object::string_literal(letters)]));
            operations.push(Operation::new("Td", vec![0.into(), (-LEADING).into()]));
        }
        operations.push(Operation::new("ET", vec![]));
        let content = document.try_add_object(Stream::new(Dictionary::new(), Content { operations }.encode()?))?;
        let size = Vec::from_iter(PAGE.map(Object::from));
        let page = document.try_add_object(dictionary! {
            "Type" => "Page",
            "Parent" => root,
            "MediaBox" => size.clone(),
            "CropBox" => size,
            "Rotate" => 0,
            "Resources" => resources.clone(),
            "Contents" => content,
        })?;
        let (tree, count) = (document.get_dictionary(root)?, document.page_iter().count() as i64 + 1);
        let mut kids = tree.get_deref(b"Kids", document)?.as_array()?.clone();
        kids.push(page.into());
        let tree = document.get_dictionary_mut(root)?;
        tree.set("Kids", kids);
        tree.set("Count", count);
        if !is_western {
            annotate(
                document,
                page,
                dictionary! { "Subtype" => "Text", "Rect" => numbers([20.0, 800.0, 40.0, 820.0]) },
                summary,
            )?;
        }
    }
    Ok(())
}
