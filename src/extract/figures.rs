//! Says which of a document's pictures are its figures, as against logos and ornaments.

use foldhash::HashMap;

use crate::model::Figure;

/// In square centimetres: the least that a figure takes in the body, and before the first sentence, where logos stand.
pub const LEAST_AREA: f32 = 24.0;
pub const LEAST_OPENING_AREA: f32 = 60.0;
/// A picture that a document shows this often is a letterhead or a background.
const ORNAMENT_TIMES: usize = 3;
/// A document keeps its first so many figures, out of that many pictures.
const MOST_FIGURES: usize = 100;
pub const MOST_PICTURES: usize = 400;

/// Each figure once, in order.
pub fn distinct(pictures: Vec<Figure>) -> Vec<Figure> {
    let mut times = HashMap::<&[u8], usize>::default();
    pictures.iter().for_each(|picture| *times.entry(&picture.shades).or_default() += 1);
    let is_first = |picture: &&Figure| times.remove(&picture.shades[..]).is_some_and(|times| times < ORNAMENT_TIMES);
    pictures.iter().filter(is_first).take(MOST_FIGURES).cloned().collect()
}

/// Where in its document a picture stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seat {
    /// In a page's header or footer.
    Margin,
    /// Before the first sentence, or on the first slide.
    Opening,
    Body,
}

impl Seat {
    /// Whether a picture of so many square centimetres is a figure here, and no logo.
    pub fn holds_figure(self, area: f32) -> bool {
        match self {
            Self::Margin => false,
            Self::Opening => area >= LEAST_OPENING_AREA,
            Self::Body => area >= LEAST_AREA,
        }
    }
}
