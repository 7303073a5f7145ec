//! Reads HTML as a browser would parse it, and labels what surrounds the article.

mod css;

use css::{Rules, Style};
use mail_parser::MessageParser;
use scraper::{ElementRef, Html, Node};

use super::builder::Builder;
use super::look::{Look, Paint};
use super::{dates, encoding, refusal, sniff};
use crate::error::Result;
use crate::model::RegionKind;

/// Browsers nest no deeper either. Below it, text is kept and its markup ignored.
const DEEPEST: usize = 512;
/// Whatever holds more of a page's text than this is its content, whatever it calls itself.
const FURNITURE_SHARE: f32 = 0.5;
/// A block that only its class calls furniture must be this short, or this full of links.
const SHORT_BYTES: usize = 200;
const LINK_SHARE: f32 = 0.3;
/// A list of at least this many links and next to nothing else is a menu.
const MENU_LINKS: usize = 4;
const MENU_LINK_SHARE: f32 = 0.9;
/// A narrower picture holds no line of text.
const ICON_PIXELS: u32 = 120;

const UNSHOWN: [&str; 15] = [
    "head",
    "script",
    "style",
    "template",
    "noscript",
    "desc",
    "metadata",
    "symbol",
    "iframe",
    "select",
    "datalist",
    "annotation",
    "noembed",
    "noframes",
    "title",
];
const BLOCKS: [&str; 30] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "nav",
    "ol",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "tr",
    "ul",
];
const FURNITURE_WORDS: [&str; 16] = [
    "nav",
    "navbar",
    "navigation",
    "menu",
    "sidebar",
    "footer",
    "masthead",
    "breadcrumb",
    "breadcrumbs",
    "cookie",
    "cookies",
    "share",
    "social",
    "advert",
    "related",
    "pagination",
];

pub fn read(bytes: &[u8], content_type: &str) -> Result<Builder> {
    let declared = encoding::charset(content_type).or_else(|| encoding::charset(&encoding::preview(bytes)?));
    Ok(parse(&encoding::decode_with(bytes, declared)?))
}

pub fn parse(source: &str) -> Builder {
    let html = Html::parse_document(source);
    let mut walk = Walk::default();
    let mut page = Look::default();
    for element in html.root_element().descendent_elements() {
        let attribute = |name| element.attr(name).unwrap_or_default();
        let properties = &mut walk.out.properties;
        match (element.value().name(), attribute("name").to_ascii_lowercase().as_str()) {
            ("style", _) if !attribute("media").contains("print") => {
                walk.rules.add(&element.text().collect::<String>())
            }
            // A style sheet that is not at hand may put any colour behind the text.
            ("link", _) if attribute("rel").contains("stylesheet") => page = Look::on(Some(Paint::Unknown)),
            ("title", _) if properties.title.is_empty() => properties.title = element.text().collect(),
            ("meta", "author") => properties.author = attribute("content").to_owned(),
            ("meta", "generator") => properties.producer = attribute("content").to_owned(),
            ("meta", "created" | "date") => properties.created = dates::parse(attribute("content")),
            ("meta", "changed") => properties.modified = dates::parse(attribute("content")),
            _ => {}
        }
    }
    walk.has_outside_styles = page.background.is_some();
    walk.element(html.root_element(), Around { look: page, ..Around::default() });
    let most = (walk.out.mark() as f32 * FURNITURE_SHARE) as usize;
    for (start, end) in walk.furniture.into_iter().filter(|(start, end)| end - start < most) {
        walk.out.label_range(RegionKind::PageFurniture, start, end);
    }
    walk.out
}

/// The page of a web archive (MHTML), which some programs save under a Word file's name.
pub fn read_archive(bytes: &[u8]) -> Result<Builder> {
    let archive = MessageParser::default().parse(bytes);
    let page = archive.iter().flat_map(|archive| &archive.parts).find(|part| part.is_text_html());
    let mut out =
        parse(page.and_then(|page| page.text_contents()).ok_or_else(|| refusal::corrupt("it holds no page"))?);
    let pictures = archive.iter().flat_map(|archive| &archive.parts).filter(|part| sniff::is_image(part.contents()));
    pictures.for_each(|picture| out.enclose("a picture", picture.contents().to_vec()));
    // The page links to the pictures that the archive holds.
    out.links.truncate(out.links.len().saturating_sub(out.enclosed.len()));
    Ok(out)
}

#[derive(Default)]
struct Walk {
    out: Builder,
    rules: Rules,
    has_outside_styles: bool,
    furniture: Vec<(usize, usize)>,
    /// Running totals, whose growth tells what an element holds.
    links: usize,
    link_bytes: usize,
    articles: usize,
}

/// What an element takes from those around it.
#[derive(Clone, Copy, Default)]
struct Around {
    look: Look,
    depth: usize,
    is_invisible: bool,
    is_preformatted: bool,
    in_article: bool,
}

impl Walk {
    fn element(&mut self, element: ElementRef, around: Around) {
        let name = element.value().name();
        if UNSHOWN.contains(&name) {
            return;
        }
        let (style, kind) = (self.style(element), kind(element));
        let is_article = matches!(name, "article" | "main");
        let inside = Around {
            look: style.within(around.look),
            depth: around.depth + 1,
            is_invisible: style.is_invisible.unwrap_or(around.is_invisible),
            is_preformatted: around.is_preformatted || name == "pre",
            in_article: around.in_article || is_article,
        };
        let is_block = style.is_block || BLOCKS.contains(&name) || kind.is_some() && name != "span";
        if is_block {
            self.out.end_paragraph(None);
        }
        if style.starts_page {
            self.out.page_break();
        }
        let (start, links, link_bytes, articles) = (self.out.mark(), self.links, self.link_bytes, self.articles);
        let is_reversed = name == "bdo" && element.attr("dir").is_some_and(|way| way.eq_ignore_ascii_case("rtl"));
        if is_reversed {
            self.out.write("\u{202e}", None);
        }
        self.children(element, inside);
        if is_reversed {
            self.out.write("\u{202c}", None);
        }
        if let Some(address) = element.attr("src").filter(|_| name == "img" && !is_icon(element)) {
            self.out.picture_at(address);
        }
        let (end, length) = (self.out.mark(), self.out.mark() - start);
        match name {
            "tr" => self.out.end_row(start),
            "br" => self.out.line(),
            "a" => (self.links, self.link_bytes) = (self.links + 1, self.link_bytes + length),
            "img" | "button" | "input" | "label" | "text" => self.out.space(),
            _ => self.articles += usize::from(is_article),
        }
        let link_share = (self.link_bytes - link_bytes) as f32 / length.max(1) as f32;
        let has_role = |roles: &[&str]| element.attr("role").is_some_and(|role| roles.contains(&role));
        let is_furniture = match name {
            "nav" | "aside" | "button" => true,
            "header" | "footer" if !around.in_article => true,
            "ul" if self.links - links >= MENU_LINKS && link_share > MENU_LINK_SHARE => true,
            // The number of a note, which should break no sentence.
            "sup" | "a" => is_note_number(element, &self.out.text()[start..]),
            _ if has_role(&["navigation", "banner", "contentinfo", "complementary", "search"]) => true,
            _ if matches!(element.attr("title").or(element.attr("type")), Some("header" | "footer")) => is_block,
            _ => is_block && is_named_furniture(element) && (length < SHORT_BYTES || link_share > LINK_SHARE),
        };
        if is_furniture && self.articles == articles {
            self.furniture.push((start, end));
        }
        if let Some(kind) = kind {
            self.out.label(kind, start);
        }
        if is_block {
            self.out.end_paragraph(None);
        }
    }

    fn children(&mut self, element: ElementRef, inside: Around) {
        if inside.depth > DEEPEST {
            return element.text().for_each(|text| self.text(text, inside));
        }
        for child in element.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) => self.text(text, inside),
                (_, Some(child)) => self.element(child, inside),
                _ => {}
            }
        }
    }

    fn text(&mut self, text: &str, around: Around) {
        let look = Look { marked: around.is_invisible.then_some(true), ..Look::default() }.over(around.look);
        let is_separator = |c: char| if around.is_preformatted { c == '\n' } else { c.is_ascii_whitespace() };
        for (index, piece) in text.split(is_separator).enumerate() {
            match (index, around.is_preformatted) {
                (0, _) => {}
                (_, true) => self.out.line(),
                (_, false) => self.out.space(),
            }
            self.out.push(piece, &look);
        }
    }

    fn style(&self, element: ElementRef) -> Style {
        let mut style = Style::default();
        for (name, value) in element.value().attrs() {
            match name {
                "hidden" => style.look.marked = Some(true),
                "color" | "text" => style.set("color", &value.to_ascii_lowercase()),
                "bgcolor" | "background" => style.set("background", &value.to_ascii_lowercase()),
                _ => {}
            }
        }
        style.look.raised = (element.value().name() == "sup").then_some(true);
        self.rules.apply(element, &mut style);
        // Nor can the page's own rules be trusted to have the last word on colour.
        if self.has_outside_styles {
            style.look.background = None;
        }
        style.declare(element.attr("style").unwrap_or_default());
        // Any other element's margin lays out the page.
        style.look.indent.take_if(|_| element.value().name() != "p");
        // Many pages hide themselves whole until a script has run.
        if matches!(element.value().name(), "html" | "body") {
            (style.look.marked, style.look.transparent, style.is_invisible) = (None, None, None);
        }
        style
    }
}

fn kind(element: ElementRef) -> Option<RegionKind> {
    let id = element.value().id().unwrap_or_default();
    match element.value().name() {
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Some(RegionKind::Heading),
        "blockquote" => Some(RegionKind::Quotation),
        "td" | "th" => Some(RegionKind::TableCell),
        "div" if ["sdfootnote", "sdendnote", "ftn", "edn"].contains(&id.trim_end_matches(char::is_numeric)) => {
            Some(RegionKind::Note)
        }
        _ => None,
    }
}

fn is_icon(picture: ElementRef) -> bool {
    picture.attr("width").and_then(|width| width.parse::<u32>().ok()).is_some_and(|width| width < ICON_PIXELS)
}

fn is_note_number(element: ElementRef, text: &str) -> bool {
    let is_raised_link = |inner: ElementRef| inner != element && matches!(inner.value().name(), "a" | "sup");
    text.len() <= 6 && text.contains(char::is_numeric) && element.descendent_elements().take(8).any(is_raised_link)
}

fn is_named_furniture(element: ElementRef) -> bool {
    let names = element.value().classes().chain(element.value().id());
    names
        .flat_map(|name| name.split(['-', '_']))
        .any(|word| FURNITURE_WORDS.iter().any(|w| w.eq_ignore_ascii_case(word)))
}
