//! A run's formatting, and whether a person can see the run.

use crate::model::{Hiding, RegionKind};

/// Small print is 5 or 6 points, and the labels of a shrunken figure about 4.
pub const TINY_POINTS: f32 = 3.2;
/// Below this opacity text is fainter than the faintest watermark.
pub const FAINT_OPACITY: f32 = 0.05;
/// Ends a chain of styles that are based on each other in a ring.
pub const LONGEST_STYLE_CHAIN: usize = 16;
/// Colours that differ by no more than this in every channel look the same: #ebebeb on white.
const SAME_COLOUR: u8 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    /// Automatic text, a picture, a gradient, or anything else that may well give contrast.
    Unknown,
    Rgb([u8; 3]),
}

impl Paint {
    pub const WHITE: Self = Self::Rgb([255; 3]);

    /// Reads "RRGGBB" or "#RRGGBB".
    pub fn from_hex(hex: &str) -> Option<Self> {
        let hex = hex.strip_prefix('#').unwrap_or(hex);
        let [_, red, green, blue] = u32::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 6)?.to_be_bytes();
        Some(Self::Rgb([red, green, blue]))
    }

    pub fn blends_into(self, background: Self) -> bool {
        match (self, background) {
            (Self::Rgb(a), Self::Rgb(b)) => a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= SAME_COLOUR),
            _ => false,
        }
    }
}

/// The formatting that bears on visibility or structure. What is not set comes from the style or element around it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    pub colour: Option<Paint>,
    /// Not set for the bare page.
    pub background: Option<Paint>,
    pub points: Option<f32>,
    pub marked: Option<bool>,
    pub transparent: Option<bool>,
    pub off_page: Option<bool>,
    pub raised: Option<bool>,
    /// How far all lines of its paragraph are set in, in points. An item of a list has none.
    pub indent: Option<f32>,
}

impl Look {
    pub fn on(background: Option<Paint>) -> Self {
        Self { background, ..Self::default() }
    }

    pub fn over(self, base: Self) -> Self {
        Self {
            colour: self.colour.or(base.colour),
            background: self.background.or(base.background),
            points: self.points.or(base.points),
            marked: self.marked.or(base.marked),
            transparent: self.transparent.or(base.transparent),
            off_page: self.off_page.or(base.off_page),
            raised: self.raised.or(base.raised),
            indent: self.indent.or(base.indent),
        }
    }

    pub fn hiding(&self, page: Paint) -> Option<Hiding> {
        let blends = self.colour.is_some_and(|colour| colour.blends_into(self.background.unwrap_or(page)));
        [
            (self.marked == Some(true), Hiding::Marked),
            (self.off_page == Some(true), Hiding::OffPage),
            (self.transparent == Some(true), Hiding::Transparent),
            (blends, Hiding::White),
            (self.points.is_some_and(|points| points < TINY_POINTS), Hiding::Tiny),
        ]
        .into_iter()
        .find_map(|(holds, how)| holds.then_some(how))
    }
}

/// What a word processor's built-in paragraph style says of its text. Files hold these names in English.
pub fn kind_of_style(name: &str) -> Option<RegionKind> {
    let name = name.replace("_20_", " ").to_ascii_lowercase();
    let name = name.split(',').next().unwrap_or_default().replace(' ', "");
    match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "heading" | "title" | "subtitle" => Some(RegionKind::Heading),
        "toc" | "contents" | "tocheading" | "contentsheading" | "tableoffigures" => Some(RegionKind::Contents),
        "quote" | "intensequote" | "quotations" | "blockquotation" | "blockquote" | "blocktext" => {
            Some(RegionKind::Quotation)
        }
        "bibliography" | "endnotebibliography" => Some(RegionKind::References),
        _ => None,
    }
}
