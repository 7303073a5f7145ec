//! Compares the text that a page holds with what its pictures show.

use foldhash::HashSet;
use kurbo::Rect;

use super::glyph::Glyph;
use super::glyphs::Drawn;
use crate::ocr::Glance;
use crate::page::{Line, Page};

/// Pictures cover at least this share of a page that has an OCR layer.
const LAYER_COVER: f64 = 0.25;
/// A scan has a blot of ink for this many letters of its layer, even in handwriting.
const LETTERS_PER_BLOT: usize = 12;
/// Fewer words are too few to judge by.
const FEWEST_WORDS: usize = 8;

/// Unseen text over or under a picture of writing is what a scanner read there, and no disguise.
/// True if the picture is the page, and the text its layer.
pub fn reveal(drawn: &mut Drawn, glance: &Glance) -> bool {
    let visible = drawn.glyphs.iter().filter(|glyph| glyph.hiding.is_none()).count();
    let has_writing =
        glance.shows_prose() || !glance.is_photograph && glance.blots * LETTERS_PER_BLOT > drawn.unseen.len();
    let is_layer = drawn.pictures.cover > LAYER_COVER && drawn.unseen.len() > visible * 2 && has_writing;
    for &index in &drawn.unseen {
        let glyph = &mut drawn.glyphs[index];
        if is_layer || glance.lines.iter().any(|line| surroundings(line.area).contains(glyph.middle())) {
            glyph.hiding = None;
        }
    }
    // Text on a smaller picture is believed only until OCR has read the picture.
    drawn.unseen.iter().filter(|&&index| drawn.glyphs[index].hiding.is_none()).count() > FEWEST_WORDS * 5 || is_layer
}

fn surroundings(line: Rect) -> Rect {
    let slack = line.size().min_side() / 4.0;
    line.inflate(slack, slack)
}

/// Keeps the lines of print for which the page holds too few letters.
pub fn without_glyphs(mut glance: Glance, glyphs: &[Glyph]) -> Glance {
    glance.lines.retain(|line| {
        let area = surroundings(line.area);
        glyphs.iter().filter(|glyph| glyph.hiding.is_none() && area.contains(glyph.middle())).count() * 2 < line.letters
    });
    glance
}

/// OCR of a page that lay upside down gives words such as "pUL" and "a[sUls", which can all be pronounced.
pub fn is_gibberish(page: &Page) -> bool {
    let words = page.lines.iter().flat_map(|line| line.text.split(' ')).filter(|word| word.len() >= 3);
    let is_odd = |word: &&str| {
        let is_odd_pair = |[a, b]: &[u8; 2]| {
            a.is_ascii_lowercase() && b.is_ascii_uppercase() || b"]}|".contains(a) && b.is_ascii_alphabetic()
        };
        word.as_bytes().array_windows().any(is_odd_pair)
    };
    let odd = words.clone().filter(is_odd).count();
    odd >= FEWEST_WORDS / 2 && odd * 8 > words.count()
}

/// Each two words that follow each other in a line.
fn pairs(line: &Line) -> Vec<String> {
    let words: Vec<_> = line.text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.array_windows().map(|[a, b]| format!("{a} {b}").to_lowercase()).collect()
}

/// True if OCR read the page well, and found little of its layer.
pub fn is_belied(own: &Page, read: &Page) -> bool {
    let (own, read): (Vec<_>, HashSet<_>) =
        (own.lines.iter().flat_map(pairs).collect(), read.lines.iter().flat_map(pairs).collect());
    let found = own.iter().filter(|pair| read.contains(*pair)).count();
    // Tesseract may lack the language of an honest layer.
    let is_other_script =
        own.iter().filter(|pair| pair.is_ascii()).count() * 2 < own.len() && read.len() * 2 < own.len();
    read.len() >= FEWEST_WORDS && found * 3 < own.len() && !is_other_script
}

/// Adds the lines that OCR read and the page does not hold, unless they are only a chart's labels.
pub fn add_missing(own: &mut Page, mut read: Page, has_layer: bool) {
    let held: HashSet<_> = own.lines.iter().filter(|line| !line.is_hidden()).flat_map(pairs).collect();
    let is_plain = |word: &&str| word.len() > 2 && word.chars().all(char::is_alphabetic);
    read.lines.retain(|line| {
        let pairs = pairs(line);
        let known = pairs.iter().filter(|pair| held.contains(*pair)).count();
        match pairs.len() {
            // Two programs misread a scan differently, so only a line of plain words that is all new was left out.
            _ if has_layer => known == 0 && line.text.split(' ').filter(is_plain).count() >= FEWEST_WORDS / 2,
            0 => !own.lines.iter().any(|other| (other.y - line.y).abs() < line.size && other.text.contains(&line.text)),
            count => known * 2 < count,
        }
    });
    if !read.has_prose() {
        return;
    }
    own.is_ocr = true;
    let mut block: Vec<Line> = Vec::new();
    for line in read.lines {
        if block.last().is_some_and(|last| (line.y - last.y).abs() > last.size * 3.0) {
            own.insert(std::mem::take(&mut block));
        }
        block.push(line);
    }
    own.insert(block);
}
