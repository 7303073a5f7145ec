//! Resolves OpenDocument's styles into looks and labels.

use foldhash::HashMap;

use crate::extract::look::{FAINT_OPACITY, LONGEST_STYLE_CHAIN, Look, Paint, kind_of_style};
use crate::extract::office::xml::Node;
use crate::model::RegionKind;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub look: Look,
    pub kind: Option<RegionKind>,
    pub starts_page: bool,
    pub ends_page: bool,
    /// A frame that text runs over.
    pub is_behind: bool,
}

pub struct Styles(HashMap<String, Style>);

impl Styles {
    /// Later parts overrule earlier ones.
    pub fn new(parts: [Node; 2]) -> Self {
        let all = parts.into_iter().flat_map(|part| part.all("style"));
        let nodes: HashMap<_, _> = all.filter_map(|node| Some((node.attribute("name")?, node))).collect();
        let parent = |node: &Node| nodes.get(&node.attribute("parent-style-name")?).copied();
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
        Self(nodes.iter().map(|(name, &node)| (name.to_string(), resolve(node))).collect())
    }

    pub fn of(&self, node: Node) -> Style {
        node.attribute("style-name").and_then(|name| self.0.get(&*name).copied()).unwrap_or_default()
    }
}

pub fn look(properties: Node) -> Look {
    let paint = |name| Paint::from_hex(&properties.attribute(name)?);
    let is_filled = properties.attribute("fill").is_some_and(|fill| fill != "none");
    let fill =
        is_filled.then(|| paint("fill-color").filter(|_| properties.has("fill", "solid")).unwrap_or(Paint::Unknown));
    let background = Look::on(paint("background-color").or(fill));
    if properties.name() != "text-properties" {
        return background;
    }
    let percent = |name| properties.attribute(name)?.strip_suffix('%')?.parse::<f32>().ok();
    Look {
        colour: if properties.has("use-window-font-color", "true") { Some(Paint::Unknown) } else { paint("color") },
        points: properties.attribute("font-size").and_then(|size| size.strip_suffix("pt")?.parse().ok()),
        marked: properties.attribute("display").map(|display| display == "none"),
        // LibreOffice gives the automatic colour an opacity of 0%.
        transparent: paint("color").and(percent("opacity")).map(|percent| percent < FAINT_OPACITY * 100.0),
        ..background
    }
}
