//! Adds the answers in form fields, and typed notes, which a viewer draws by itself.

use std::iter::successors;

use hayro_interpret::TransformExt;
use hayro_syntax::object::{Array, Dict, Name, Object};
use hayro_syntax::page::Page as PdfPage;
use kurbo::Rect;

use super::strings::text_string;
use crate::page::{Line, Page};

/// The flags "hidden" and "no view" of an annotation.
const UNSEEN: u32 = 1 << 1 | 1 << 5;
/// Ends a chain of fields that are each other's parents.
const LONGEST_ANCESTRY: usize = 16;
const TYPE_SIZE: f32 = 11.0;

pub struct Answer {
    text: String,
    area: Rect,
}

pub fn answers(page: &PdfPage) -> Vec<Answer> {
    let (annotations, transform) = (page.raw().get::<Array>(b"Annots"), page.initial_transform(true).to_kurbo());
    let answer = |annotation: Dict| {
        let text = value(&annotation).filter(|_| annotation.get::<u32>(b"F").unwrap_or(0) & UNSEEN == 0)?;
        let [x0, y0, x1, y1] = annotation.get::<[f64; 4]>(b"Rect")?;
        let area = transform.transform_rect_bbox(Rect::new(x0, y0, x1, y1));
        (area.area() > 0.0 && !text.trim().is_empty()).then_some(Answer { text, area })
    };
    annotations.iter().flat_map(Array::iter::<Dict>).filter_map(answer).collect()
}

fn value(annotation: &Dict) -> Option<String> {
    let family = || successors(Some(annotation.clone()), |field| field.get::<Dict>(b"Parent")).take(LONGEST_ANCESTRY);
    let value = match &*annotation.get::<Name>(b"Subtype")? {
        b"Widget" => family().find_map(|field| field.get::<Object>(b"V"))?,
        b"FreeText" if !annotation.contains_key(b"AP") => annotation.get::<Object>(b"Contents")?,
        _ => return None,
    };
    match value {
        Object::String(text) => Some(text_string(text.as_bytes())),
        Object::Stream(stream) => Some(text_string(&stream.decoded().ok()?)),
        _ => None,
    }
}

/// Adds the answers that the page's own drawing does not show.
pub fn add(page: &mut Page, answers: &[Answer]) {
    if answers.is_empty() {
        return;
    }
    let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
    let shown: String = page.lines.iter().map(|line| letters(&line.text)).collect();
    for Answer { text, area } in answers {
        let is_shown = match letters(text) {
            plain if plain.len() * 2 >= text.chars().count() => shown.contains(&plain),
            _ => page.lines.iter().any(|line| (area.y0..area.y1).contains(&line.y.into()) && text.contains(&line.text)),
        };
        if !is_shown {
            let (left, right, y) = (area.x0 as f32, area.x1 as f32, area.center().y as f32);
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            page.insert(vec![Line { text, left, right, y, size: TYPE_SIZE, ..Line::default() }]);
        }
    }
}
