//! Resolves Word's styles and direct formatting into looks and labels.

use foldhash::HashMap;

use super::theme::Theme;
use crate::length::BASE_POINTS;
use crate::look::{LONGEST_STYLE_CHAIN, Look, Paint, kind_of_style};
use crate::model::RegionKind;
use crate::office::NARROWEST_PERCENT;
use crate::office::xml::Node;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub look: Look,
    pub kind: Option<RegionKind>,
    /// A table style that shades some cells. Which ones is not worked out.
    pub shades_cells: bool,
}

#[derive(Default)]
pub struct Styles {
    by_id: HashMap<String, Style>,
    /// For a paragraph that names no style.
    pub normal: Style,
    pub defaults: Look,
    theme: Theme,
}

impl Styles {
    pub fn new(top: Node, theme: Theme) -> Self {
        let nodes: HashMap<_, _> =
            top.all("style").filter_map(|node| Some((node.attribute("styleId")?, node))).collect();
        let defaults = top.find("rPrDefault").and_then(|node| node.child("rPr"));
        let mut styles = Self::default();
        let (run_look, shading) = (|node| run_look(node, &theme), |node| shading(node, &theme));
        styles.defaults = defaults.map(run_look).unwrap_or_default();
        for (id, &node) in &nodes {
            let parent = |node: &Node| nodes.get(&node.child("basedOn")?.attribute("val")?).copied();
            let mut style = Style::default();
            for link in std::iter::successors(Some(node), parent).take(LONGEST_STYLE_CHAIN) {
                let own = link.child("rPr").map(run_look).unwrap_or_default();
                style.look = style.look.over(own).over(Look::on(link.child("pPr").and_then(shading)));
                style.look.indent = style.look.indent.or(link.child("pPr").and_then(indent));
                style.kind = style.kind.or_else(|| kind_of_style(&link.child("name")?.attribute("val")?));
                style.shades_cells |= link.descendants().filter_map(shading).any(|paint| paint != Paint::WHITE);
            }
            if node.has("type", "paragraph") && node.attribute("default").is_some_and(|value| is_on(&value)) {
                styles.normal = style;
            }
            styles.by_id.insert(id.to_string(), style);
        }
        Self { theme, ..styles }
    }

    pub fn run_look(&self, properties: Option<Node>) -> Look {
        properties.map(|properties| run_look(properties, &self.theme)).unwrap_or_default()
    }

    pub fn shading(&self, properties: Option<Node>) -> Option<Paint> {
        shading(properties?, &self.theme)
    }

    /// The style that a child of `properties`, such as `pStyle`, names.
    pub fn named(&self, properties: Option<Node>, child: &str) -> Option<Style> {
        let id = properties?.child(child)?.attribute("val")?;
        Some(self.by_id.get(&*id).copied().unwrap_or_else(|| Style { kind: kind_of_style(&id), ..Style::default() }))
    }
}

fn is_on(value: &str) -> bool {
    !matches!(value, "0" | "false" | "off")
}

pub fn is_set(toggle: Node) -> bool {
    toggle.attribute("val").is_none_or(|value| is_on(&value))
}

/// From a paragraph's properties, in points.
pub fn indent(properties: Node) -> Option<f32> {
    if properties.child("numPr").is_some() {
        return Some(0.0);
    }
    let indent = properties.child("ind")?;
    let twips = indent.number("left").or(indent.number("start"))?;
    Some(if indent.number("hanging").is_some_and(|twips| twips > 0.0) { 0.0 } else { twips / 20.0 })
}

fn run_look(properties: Node, theme: &Theme) -> Look {
    let mut look = Look::on(shading(properties, theme));
    for property in properties.children() {
        let value = || property.attribute("val").unwrap_or_default();
        match property.name() {
            "vanish" => look.marked = Some(is_set(property)),
            "vertAlign" => look.raised = Some(value() == "superscript"),
            "sz" => look.points = property.number("val").map(|half_points| half_points / 2.0),
            "color" => look.colour = Some(theme.text_colour(property).unwrap_or(Paint::Unknown)),
            "highlight" if value() == "white" => look.background = Some(Paint::WHITE),
            "highlight" if value() != "none" => look.background = Some(Paint::Unknown),
            "textFill" => {
                // Here "alpha" is transparency, in thousandths of a percent.
                let is_clear = property.find("alpha").and_then(|alpha| alpha.number("val")) >= Some(95_000.0);
                let has_outline = properties.child("textOutline").is_some_and(|line| line.child("noFill").is_none());
                look.transparent = Some((is_clear || property.child("noFill").is_some()) && !has_outline);
            }
            _ => {}
        }
    }
    if ["cs", "rtl"].into_iter().any(|toggle| properties.child(toggle).is_some_and(is_set)) {
        let half_points = properties.child("szCs").and_then(|size| size.number("val"));
        look.points = Some(half_points.map_or(BASE_POINTS, |half_points| half_points / 2.0));
    }
    let width =
        properties.child("w").and_then(|width| width.attribute("val")?.trim_end_matches('%').parse::<f32>().ok());
    if width.is_some_and(|percent| percent > 0.0 && percent <= NARROWEST_PERCENT) {
        look.points = Some(0.0);
    }
    look
}

/// The colour that the `shd` child of `properties` puts behind text.
fn shading(properties: Node, theme: &Theme) -> Option<Paint> {
    let shade = properties.child("shd")?;
    match shade.attribute("val").as_deref() {
        Some("nil") => None,
        Some("clear") | None => theme.fill(shade),
        Some(_) => Some(Paint::Unknown),
    }
}
