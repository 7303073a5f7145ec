//! Turns Tesseract's table of words into pages of lines.

use crate::page::{Line, Page};

/// Tesseract is 85 to 96 sure of print, and mostly under 50 of handwriting, photographs and turned pages.
const SURE: f32 = 55.0;
/// So few doubtful words are specks in a picture. More are writing that could not be read.
const SPECKS: usize = 25;
/// Upright print reaches this mean confidence, and print that is upside down does not.
const GOOD: f32 = 75.0;
/// The height of a line's box varies this much with the letters in it.
const SAME_SIZE: f32 = 1.5;

#[derive(Default)]
struct Draft {
    page: Page,
    /// The summed confidence of each line's words.
    confidence: Vec<f32>,
}

/// One reading of one page.
pub struct Attempt {
    page: Page,
    /// The words in lines that Tesseract is sure of, and in the others, which are left out.
    sure: usize,
    doubtful: usize,
    mean_confidence: f32,
}

impl Attempt {
    pub fn is_legible(&self) -> bool {
        self.doubtful <= SPECKS.max(self.sure / 2)
    }

    /// No other way up would read better.
    pub fn is_good(&self) -> bool {
        self.is_legible() && self.mean_confidence >= GOOD && self.page.has_prose()
    }

    pub fn improve((own, other): (&mut Self, Self)) {
        let worth = |attempt: &Self| attempt.sure as f32 * attempt.mean_confidence;
        if worth(&other) > worth(own) {
            *own = other;
        }
    }

    /// The page is known to show writing, so to have read next to none is a failure.
    pub fn expect_writing(&mut self) {
        if self.sure <= self.doubtful {
            self.doubtful = usize::MAX;
        }
    }

    /// Nothing if the page is illegible.
    pub fn into_page(self) -> Option<Page> {
        self.is_legible().then_some(self.page)
    }
}

pub fn pages(table: &str) -> Vec<Attempt> {
    let mut drafts: Vec<Draft> = Vec::new();
    for row in table.lines() {
        let cells: Vec<_> = row.splitn(12, '\t').collect();
        let [level, _, _, _, _, _, left, top, width, height, confidence, word] = cells[..] else { continue };
        let [left, top, width, height, confidence] =
            [left, top, width, height, confidence].map(|cell| cell.parse::<f32>().unwrap_or(0.0));
        match (level, drafts.last_mut()) {
            ("1", _) => drafts.push(Draft { page: Page { height, ..Page::default() }, ..Draft::default() }),
            ("4", Some(draft)) => {
                let y = top + height / 2.0;
                draft.page.lines.push(Line { left, right: left + width, y, size: height, ..Line::default() });
                draft.confidence.push(0.0);
            }
            ("5", Some(draft)) if !word.trim().is_empty() => {
                if let Some((line, sum)) = draft.page.lines.last_mut().zip(draft.confidence.last_mut()) {
                    line.text.extend((!line.text.is_empty()).then_some(' '));
                    line.text.push_str(word.trim());
                    *sum += confidence;
                }
            }
            _ => {}
        }
    }
    drafts.into_iter().map(settle).collect()
}

fn settle(Draft { mut page, confidence }: Draft) -> Attempt {
    let total: f32 = confidence.iter().sum();
    let (mut confidence, mut sure, mut doubtful) = (confidence.into_iter(), 0, 0);
    page.lines.retain(|line| {
        let words = line.text.split_whitespace().count();
        let is_sure = confidence.next().is_some_and(|sum| sum > SURE * words as f32);
        if is_sure {
            sure += words;
        } else {
            doubtful += words;
        }
        is_sure
    });
    let mut sizes: Vec<_> = page.lines.iter().map(|line| line.size).collect();
    sizes.sort_by(f32::total_cmp);
    let usual = sizes.get(sizes.len() / 2).copied().unwrap_or(0.0);
    for line in page.lines.iter_mut().filter(|line| line.size < usual * SAME_SIZE) {
        line.size = usual;
    }
    // Pixels become points of an A4 page, so that sizes compare across pages.
    page.scale_to(842.0);
    page.is_ocr = true;
    Attempt { page, sure, doubtful, mean_confidence: total / (sure + doubtful).max(1) as f32 }
}
