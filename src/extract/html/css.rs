//! Reads as much of a page's CSS as bears on whether its text can be seen.

use cssparser::{AtRuleParser, Delimiter, ParseError, Parser, ParserState, QualifiedRuleParser, StyleSheetParser};
use cssparser_color::Color;
use foldhash::HashMap;
use scraper::{ElementRef, Selector};

use crate::length::{BASE_POINTS, points};
use crate::look::{FAINT_OPACITY, Look, Paint};

/// Text moved further left or up than this is off any screen.
const OFF_SCREEN_POINTS: f32 = -700.0;
/// The most rules tried for one class, id or tag, which keeps a huge style sheet from taking long.
const RULES_PER_KEY: usize = 64;

/// What the declarations for one element say. Later ones overrule earlier ones.
#[derive(Clone, Copy, Default, PartialEq)]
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

    pub fn declare(&mut self, source: &str) {
        declarations(&mut Parser::new(source)).iter().for_each(|(name, value)| self.set(name, value));
    }

    fn heeds(name: &str, value: &str) -> bool {
        let mut style = Self::default();
        style.set(name, value);
        style != Self::default() || name.starts_with("background")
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
                look.indent = match (name, points(value)) {
                    ("margin-left", indent) => look.indent.or(indent),
                    ("text-indent", Some(..0.0)) => Some(0.0),
                    _ => look.indent,
                };
            }
            "page-break-before" | "break-before" => self.starts_page = matches!(value, "always" | "page"),
            _ => {}
        }
    }
}

/// Nothing for a transparent colour.
fn colour(value: &str) -> Option<Paint> {
    match Parser::new(value).parse_entirely(Color::parse) {
        Ok(Color::Rgba(colour)) if colour.alpha < FAINT_OPACITY => None,
        Ok(Color::Rgba(colour)) if colour.alpha == 1.0 => Some(Paint::Rgb([colour.red, colour.green, colour.blue])),
        // HTML's own attributes may leave out the "#".
        _ => Some(Paint::from_hex(value).unwrap_or(Paint::Unknown)),
    }
}

/// The source of all that is left to parse.
fn rest<'i>(input: &mut Parser<'i>) -> Result<&'i str, ParseError<()>> {
    input.skip_whitespace();
    let start = input.position();
    while input.next().is_ok() {}
    Ok(input.slice_from(start).trim_end())
}

/// The names and values, in lower case.
fn declarations(input: &mut Parser) -> Vec<(String, String)> {
    let declaration = |input: &mut Parser| {
        let name = input.expect_ident()?.to_ascii_lowercase();
        input.expect_colon()?;
        let value = input.parse_until_before(Delimiter::Bang, rest)?.to_ascii_lowercase();
        rest(input).map(|_importance| (name, value))
    };
    let next = || (!input.is_exhausted()).then(|| input.parse_until_after(Delimiter::Semicolon, declaration));
    std::iter::from_fn(next).flatten().collect()
}

struct Rule {
    selector: Selector,
    /// Specificity, then order.
    rank: (usize, usize),
    declarations: Vec<(String, String)>,
}

/// The rules of a page's own style sheets, by the last class, id or tag in their selectors.
#[derive(Default)]
pub struct Rules {
    by_key: HashMap<String, Vec<Rule>>,
    count: usize,
}

/// Rules inside `@media` and the like depend on the screen, and are passed over.
impl AtRuleParser<'_> for Rules {
    type Prelude = ();
    type AtRule = ();
    type Error = ();
}

impl<'i> QualifiedRuleParser<'i> for Rules {
    type Prelude = Vec<&'i str>;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Result<Self::Prelude, ParseError<()>> {
        input.parse_comma_separated(rest)
    }

    fn parse_block(&mut self, list: Vec<&str>, _: &ParserState, input: &mut Parser<'i>) -> Result<(), ParseError<()>> {
        let mut declarations = declarations(input);
        declarations.retain(|(name, value)| Style::heeds(name, value));
        list.iter().filter(|_| !declarations.is_empty()).for_each(|selector| self.add_rule(selector, &declarations));
        Ok(())
    }
}

impl Rules {
    pub fn add(&mut self, sheet: &str) {
        StyleSheetParser::new(&mut Parser::new(sheet), self).for_each(drop);
    }

    fn add_rule(&mut self, source: &str, declarations: &[(String, String)]) {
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
        matching.into_iter().flat_map(|rule| &rule.declarations).for_each(|(name, value)| style.set(name, value));
    }
}
