//! One letter as it is placed on a page.

use kurbo::Point;

use crate::model::Hiding;

/// Distances are in points, in a frame turned so that the glyph runs left to right.
#[derive(Clone, Copy)]
pub struct Glyph {
    pub letter: char,
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub size: f32,
    /// The middle of the letter, in the frame of the page itself.
    pub place: [f32; 2],
    /// Quarter turns from upright.
    pub turn: u8,
    pub hiding: Option<Hiding>,
    pub is_artifact: bool,
    /// Set at an angle, or in a pale colour on the bare page, as watermarks are.
    pub is_slanted: bool,
    pub is_pale: bool,
}

impl Glyph {
    pub fn middle(&self) -> Point {
        Point::new(self.place[0].into(), self.place[1].into())
    }

    pub fn is_right_to_left(&self) -> bool {
        matches!(self.letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}')
    }
}
