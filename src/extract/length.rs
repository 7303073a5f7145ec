//! The units in which files state sizes.

pub const POINTS_PER_CM: f32 = 72.0 / 2.54;
/// The unit of DOC and RTF.
pub const TWIPS_PER_CM: f32 = 20.0 * POINTS_PER_CM;
/// The unit of DrawingML, in DOCX and PPTX.
pub const EMUS_PER_CM: f32 = 360_000.0;
/// A browser's own type size.
pub const BASE_POINTS: f32 = 12.0;

/// A length such as "12pt" or "2.5cm", as CSS, VML and OpenDocument write it.
pub fn points(length: &str) -> Option<f32> {
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = match &length[number.len()..] {
        "pt" => 1.0,
        "px" | "" => 0.75,
        "em" | "rem" => BASE_POINTS,
        "in" => 72.0,
        "cm" => POINTS_PER_CM,
        "mm" => POINTS_PER_CM / 10.0,
        _ => return None,
    };
    Some(number.parse::<f32>().ok()? * unit)
}

pub fn centimetres(length: &str) -> Option<f32> {
    Some(points(length)? / POINTS_PER_CM)
}
