//! The colours that a document's theme names.

use foldhash::HashMap;

use crate::look::Paint;
use crate::office::xml::Node;

#[derive(Default)]
pub struct Theme(HashMap<String, Paint>);

impl Theme {
    pub fn new(top: Node) -> Self {
        let colour = |slot: Node| {
            let value = slot.children().find_map(|colour| colour.attribute("lastClr").or(colour.attribute("val")))?;
            Some((slot.name().to_owned(), Paint::from_hex(&value)?))
        };
        Self(top.find("clrScheme").into_iter().flat_map(Node::children).filter_map(colour).collect())
    }

    /// The colour of a `color` element. A theme colour overrules the value beside it.
    pub fn text_colour(&self, element: Node) -> Option<Paint> {
        self.named(element, ["themeColor", "themeShade", "themeTint"])
            .or_else(|| Paint::from_hex(&element.attribute("val")?))
    }

    /// The colour with which a `shd` element fills.
    pub fn fill(&self, element: Node) -> Option<Paint> {
        let themed = self.named(element, ["themeFill", "themeFillShade", "themeFillTint"]);
        themed.or_else(|| Paint::from_hex(&element.attribute("fill")?))
    }

    fn named(&self, element: Node, [name, shade, tint]: [&str; 3]) -> Option<Paint> {
        let name = element.attribute(name).filter(|name| name != "none")?;
        let (slot, usual) = match &*name {
            "text1" | "dark1" => ("dk1", Paint::Rgb([0; 3])),
            "background1" | "light1" => ("lt1", Paint::WHITE),
            "text2" | "dark2" => ("dk2", Paint::Unknown),
            "background2" | "light2" => ("lt2", Paint::Unknown),
            other => (other, Paint::Unknown),
        };
        let Paint::Rgb(channels) = self.0.get(slot).copied().unwrap_or(usual) else { return Some(Paint::Unknown) };
        let share = |name| element.attribute(name).and_then(|hex| u8::from_str_radix(&hex, 16).ok()).unwrap_or(255);
        let scaled = |channel: u8, share: u8| (u16::from(channel) * u16::from(share) / 255) as u8;
        Some(Paint::Rgb(channels.map(|channel| 255 - scaled(255 - scaled(channel, share(shade)), share(tint)))))
    }
}
