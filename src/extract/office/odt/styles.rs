//! Resolves OpenDocument's styles into looks and labels.

use foldhash::HashMap;

use crate::length;
use crate::look::{FAINT_OPACITY, LONGEST_STYLE_CHAIN, Look, Paint, kind_of_style};
use crate::model::RegionKind;
use crate::office::NARROWEST_PERCENT;
use crate::office::xml::Node;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub look: Look,
    pub kind: Option<RegionKind>,
    pub starts_page: bool,
    pub ends_page: bool,
    /// A frame that text runs over.
    pub is_behind: bool,
}

/// By name and family, since a paragraph style and a text style may share a name.
pub struct Styles(HashMap<String, HashMap<String, Style>>);

impl Styles {
    /// Later parts overrule earlier ones.
    pub fn new(parts: [Node; 2]) -> Self {
        let all = parts.into_iter().flat_map(|part| part.all("style"));
        let key = |node: &Node, name| {
            Some((node.attribute("family").unwrap_or_default().into_owned(), node.attribute(name)?.into_owned()))
        };
        let nodes: HashMap<_, _> = all.filter_map(|node| Some((key(&node, "name")?, node))).collect();
        let parent = |node: &Node| nodes.get(&key(node, "parent-style-name")?).copied();
        let resolve = |node| {
            let mut style = Style::default();
            for link in std::iter::successors(Some(node), parent).take(LONGEST_STYLE_CHAIN) {
                style.kind = style.kind.or_else(|| kind_of_style(&link.attribute("name")?));
                style.starts_page |= link.attribute("master-page-name").is_some_and(|name| !name.is_empty());
                for properties in link.children().filter(|child| child.as_text().is_none()) {
                    style.look = style.look.over(look(properties));
                    style.starts_page |= properties.has("break-before", "page");
                    style.ends_page |= properties.has("break-after", "page");
                    style.is_behind |= properties.has("run-through", "background");
                }
            }
            style
        };
        let mut styles = Self(HashMap::default());
        for ((family, name), &node) in &nodes {
            styles.0.entry(name.clone()).or_default().insert(family.clone(), resolve(node));
        }
        styles
    }

    pub fn of(&self, node: Node) -> Style {
        let Some(families) = node.attribute("style-name").and_then(|name| self.0.get(&*name)) else {
            return Style::default();
        };
        let wanted: &[&str] = match node.name() {
            "p" | "h" => &["paragraph"],
            "span" | "a" => &["text"],
            "page" => &["drawing-page"],
            name @ ("section" | "table" | "table-row" | "table-cell") => &[name],
            _ => &["graphic", "presentation", "section"],
        };
        wanted.iter().chain(&[""]).find_map(|family| families.get(*family)).copied().unwrap_or_default()
    }
}

pub fn look(properties: Node) -> Look {
    let paint = |name| Paint::from_hex(&properties.attribute(name)?);
    let is_filled = properties.attribute("fill").is_some_and(|fill| fill != "none");
    let fill =
        is_filled.then(|| paint("fill-color").filter(|_| properties.has("fill", "solid")).unwrap_or(Paint::Unknown));
    let background = Look::on(paint("background-color").or(fill));
    if properties.name() != "text-properties" {
        let points = |name| length::points(&properties.attribute(name)?);
        let is_hanging = points("text-indent").is_some_and(|points| points < 0.0);
        let indent = points("margin-left").filter(|_| properties.name() == "paragraph-properties");
        return Look { indent: indent.map(|points| if is_hanging { 0.0 } else { points }), ..background };
    }
    let percent = |name| properties.attribute(name)?.strip_suffix('%')?.parse::<f32>().ok();
    let squeezed = percent("text-scale").filter(|width| *width <= NARROWEST_PERCENT).map(|_| 0.0);
    Look {
        colour: if properties.has("use-window-font-color", "true") { Some(Paint::Unknown) } else { paint("color") },
        points: squeezed.or_else(|| properties.attribute("font-size")?.strip_suffix("pt")?.parse().ok()),
        marked: properties.attribute("display").map(|display| display == "none"),
        raised: properties
            .attribute("text-position")
            .map(|place| !place.starts_with('0') && !place.starts_with('-') && !place.starts_with("sub")),
        // LibreOffice gives the automatic colour an opacity of 0%.
        transparent: paint("color").and(percent("opacity")).map(|percent| percent < FAINT_OPACITY * 100.0),
        ..background
    }
}
