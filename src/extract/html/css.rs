//! Reads as much of a page's CSS as bears on whether its text can be seen.

use foldhash::HashMap;
use scraper::{ElementRef, Selector};

use crate::extract::length::{BASE_POINTS, points};
use crate::extract::look::{FAINT_OPACITY, Look, Paint};

/// Text moved further left or up than this is off any screen.
const OFF_SCREEN_POINTS: f32 = -700.0;
/// The most rules tried for one class, id or tag, which keeps a huge style sheet from taking long.
const RULES_PER_KEY: usize = 64;

/// What the declarations for one element say. Later ones overrule earlier ones.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub look: Look,
    /// The type size against the parent's.
    scale: Option<f32>,
    /// From `visibility`, which a child can undo, unlike `display`.
    pub is_invisible: Option<bool>,
    pub is_block: bool,
    pub starts_page: bool,
}

impl Style {
    /// The look of an element inside one that looks like `parent`.
    pub fn within(&self, parent: Look) -> Look {
        let scaled = self.scale.map(|scale| scale * parent.points.unwrap_or(BASE_POINTS));
        // A child cannot undo these three.
        let kept = |own: Option<bool>, inherited: Option<bool>| inherited.filter(|set| *set).or(own);
        Look {
            points: self.look.points.or(scaled).or(parent.points),
            marked: kept(self.look.marked, parent.marked),
            transparent: kept(self.look.transparent, parent.transparent),
            off_page: kept(self.look.off_page, parent.off_page),
            ..self.look.over(parent)
        }
    }

    pub fn declare(&mut self, declarations: &str) {
        for (name, value) in declarations.split(';').filter_map(|declaration| declaration.split_once(':')) {
            let value = value.to_ascii_lowercase();
            self.set(&name.trim().to_ascii_lowercase(), value.trim().trim_end_matches("!important").trim_end());
        }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        let look = &mut self.look;
        match name {
            "display" => (look.marked, self.is_block) = (Some(value == "none"), value == "block"),
            "visibility" if value != "inherit" => self.is_invisible = Some(matches!(value, "hidden" | "collapse")),
            "opacity" => look.transparent = value.parse::<f32>().ok().map(|opacity| opacity < FAINT_OPACITY),
            "color" if value != "inherit" => match colour(value) {
                Some(paint) => look.colour = Some(paint),
                None => look.transparent = Some(true),
            },
            "background" | "background-color" | "background-image" if value != "none" => {
                look.background = colour(value)
            }
            "font-size" => {
                let relative = |unit: &str, per: f32| Some(value.strip_suffix(unit)?.parse::<f32>().ok()? / per);
                self.scale = relative("%", 100.0).or(relative("em", 1.0));
                look.points = if self.scale.is_some() { None } else { points(value).or(Some(BASE_POINTS)) };
            }
            "font" => look.points = Some(BASE_POINTS),
            "left" | "top" | "text-indent" | "margin-left" => {
                look.off_page = points(value).filter(|at| *at < OFF_SCREEN_POINTS).map(|_| true).or(look.off_page);
            }
            "page-break-before" | "break-before" => self.starts_page = matches!(value, "always" | "page"),
            _ => {}
        }
    }
}

/// Nothing for a transparent colour.
fn colour(value: &str) -> Option<Paint> {
    if let Some(arguments) = value.strip_prefix("rgba(").or(value.strip_prefix("rgb(")) {
        let parts = arguments.split([',', ' ', '/', ')']).filter(|part| !part.is_empty());
        return match parts.map(|part| part.parse::<f32>().ok()).collect::<Vec<_>>()[..] {
            [_, _, _, Some(alpha)] if alpha < FAINT_OPACITY => None,
            [Some(r), Some(g), Some(b)] | [Some(r), Some(g), Some(b), Some(1.0)] => {
                Some(Paint::Rgb([r as u8, g as u8, b as u8]))
            }
            _ => Some(Paint::Unknown),
        };
    }
    let paint = match value {
        "transparent" => return None,
        "white" | "snow" | "ivory" | "ghostwhite" | "whitesmoke" => Some(Paint::WHITE),
        "black" => Some(Paint::BLACK),
        _ if value.len() == 4 => Paint::from_hex(&value.chars().skip(1).flat_map(|c| [c, c]).collect::<String>()),
        _ => Paint::from_hex(value),
    };
    Some(paint.unwrap_or(Paint::Unknown))
}

struct Rule {
    selector: Selector,
    /// Specificity, then order.
    rank: (usize, usize),
    declarations: String,
}

/// The rules of a page's own style sheets, by the last class, id or tag in their selectors.
#[derive(Default)]
pub struct Rules {
    by_key: HashMap<String, Vec<Rule>>,
    count: usize,
}

impl Rules {
    /// Rules inside `@media` and the like depend on the screen, and are passed over.
    pub fn add(&mut self, sheet: &str) {
        let mut pieces = sheet.split("/*");
        let mut sheet = pieces.next().unwrap_or_default().to_owned();
        sheet.extend(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1)));
        let mut depth = 0usize;
        for block in sheet.replace("<!--", "").split_terminator('}') {
            let opened = block.matches('{').count();
            if let (0, 1, Some((selectors, declarations))) = (depth, opened, block.split_once('{')) {
                let selectors = selectors.rsplit(';').next().unwrap_or_default();
                selectors.split(',').for_each(|selector| self.add_rule(selector.trim(), declarations));
            }
            depth = (depth + opened).saturating_sub(1);
        }
    }

    fn add_rule(&mut self, source: &str, declarations: &str) {
        const PROPERTIES: [&str; 7] = ["display", "visibility", "opacity", "color", "background", "font-size", ":-"];
        if !PROPERTIES.iter().any(|property| declarations.replace(' ', "").contains(property)) {
            return;
        }
        let subject = source.rsplit([' ', '>', '+', '~']).next().unwrap_or_default();
        let key = subject.split([':', '[']).next().and_then(|simple| simple.rsplit(['.', '#']).next());
        let rules = self.by_key.entry(key.unwrap_or_default().to_ascii_lowercase()).or_default();
        if let (true, Ok(selector)) = (rules.len() < RULES_PER_KEY, Selector::parse(source)) {
            let weight = |marks: &[char]| source.matches(marks).count();
            let specificity = weight(&['#']) * 10_000 + weight(&['.', '[', ':']) * 100 + weight(&[' ']);
            self.count += 1;
            rules.push(Rule { selector, rank: (specificity, self.count), declarations: declarations.to_owned() });
        }
    }

    pub fn apply(&self, element: ElementRef, style: &mut Style) {
        if self.count == 0 {
            return;
        }
        let value = element.value();
        let keys = ["*", "", value.name()].into_iter().chain(value.id()).chain(value.classes());
        let candidates = keys.filter_map(|key| self.by_key.get(&key.to_ascii_lowercase())).flatten();
        let mut matching: Vec<_> = candidates.filter(|rule| rule.selector.matches(&element)).collect();
        matching.sort_by_key(|rule| rule.rank);
        matching.into_iter().for_each(|rule| style.declare(&rule.declarations));
    }
}
