//! The first pass over a page: replaces what nests or spans lines, which is comments, tags, templates and links.

use super::{GAP, Site, templates};

/// MediaWiki expands templates no deeper. It also bounds how often a piece of text is copied.
const DEEPEST: usize = 40;
const LONGEST_TAG: usize = 1000;

/// Elements whose content is no prose.
const UNSHOWN: &str = "ref references math chem ce gallery imagemap timeline score graph hiero mapframe maplink table \
    syntaxhighlight source templatedata templatestyles includeonly indicator inputbox categorytree section";
/// Elements whose content is not markup.
const LITERAL: &str = "nowiki pre";
const BLOCKS: &str = "blockquote p div center poem ul ol li dl dt dd hr h1 h2 h3 h4 h5 h6 tr td th caption";
const INLINE: &str = "b i u s em strong small big sub sup span font code tt kbd var samp cite abbr dfn q del ins strike \
    mark bdi bdo ruby rb rp rt time data wbr noinclude onlyinclude";

#[derive(Clone, Copy)]
struct Open {
    /// `{` for a template, and `[` for a link.
    bracket: u8,
    start: usize,
    /// The single brackets of its kind that are open inside it.
    singles: usize,
}

struct Expansion<'a> {
    site: &'a Site,
    out: String,
    open: Vec<Open>,
    /// The elements that have no end tag from here on, so that none is searched for twice.
    unclosed: Vec<String>,
}

pub fn expand(source: &str, site: &Site) -> String {
    let mut page = Expansion { site, out: String::with_capacity(source.len()), open: Vec::new(), unclosed: Vec::new() };
    let mut rest = source;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'<' | b'{' | b'}' | b'[' | b']')) {
        page.out += &rest[..at];
        rest = if rest[at..].starts_with('<') { page.tag(&rest[at..]) } else { page.bracket(&rest[at..]) };
    }
    page.out + rest
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl Expansion<'_> {
    /// Takes the bracket or the two that `rest` starts with, and returns what follows.
    fn bracket<'s>(&mut self, rest: &'s str) -> &'s str {
        let bytes = rest.as_bytes();
        let run = bytes.iter().take(3).take_while(|&&byte| byte == bytes[0]).count();
        let bracket = if matches!(bytes[0], b'{' | b'}') { b'{' } else { b'[' };
        let (opens, inner) = (bytes[0] == bracket, self.open.last_mut().filter(|open| open.bracket == bracket));
        // Of three closing brackets, the first may end a table or an outside link.
        if run == 1 || (run == 3 && !opens && inner.as_ref().is_some_and(|open| open.singles > 0)) {
            if let Some(open) = inner {
                open.singles = if opens { open.singles + 1 } else { open.singles.saturating_sub(1) };
            }
            self.out += &rest[..1];
            return &rest[1..];
        }
        if opens {
            self.open.extend((self.open.len() < DEEPEST).then_some(Open {
                bracket,
                start: self.out.len(),
                singles: 0,
            }));
        } else if let Some(place) = self.open.iter().rposition(|open| open.bracket == bracket)
            // A link's end closes no template, while a template's end closes the links left open in it.
            && (bracket == b'{' || place + 1 == self.open.len())
        {
            let inside = self.out.split_off(self.open[place].start);
            self.open.truncate(place);
            match bracket {
                b'{' => self.out += &templates::shown(&inside).unwrap_or_else(|| GAP.into()),
                _ => self.out += label(&inside, self.site).unwrap_or(GAP.encode_utf8(&mut [0; 4])),
            }
        }
        &rest[2..]
    }

    /// Takes the comment, tag or element that `rest` starts with, and returns what follows.
    fn tag<'s>(&mut self, rest: &'s str) -> &'s str {
        if let Some(comment) = rest.strip_prefix("<!--") {
            return comment.split_once("-->").map_or("", |(_, after)| after);
        }
        let end = rest.bytes().take(LONGEST_TAG).skip(1).position(|byte| byte == b'>' || byte == b'<');
        let (tag, after) = match end.map(|end| rest[1..].split_at(end)) {
            Some((tag, after)) if after.starts_with('>') => (tag, &after[1..]),
            _ => ("", rest),
        };
        let name =
            tag.trim_start_matches('/').split(|c: char| c == '/' || c.is_whitespace()).next().unwrap_or_default();
        let name = name.to_ascii_lowercase();
        if is_among(UNSHOWN, &name) || is_among(LITERAL, &name) {
            let has_content = !tag.starts_with('/') && !tag.ends_with('/');
            let (content, after) = has_content.then(|| self.content(&name, after)).flatten().unwrap_or(("", after));
            self.out.push(GAP);
            if is_among(LITERAL, &name) {
                let escaped = |c: char| {
                    if c.is_ascii_punctuation() && !"&;".contains(c) { format!("&#{};", c as u8) } else { c.into() }
                };
                self.out.extend(content.chars().map(escaped));
            }
            return after;
        }
        match name.as_str() {
            "br" => self.out.push(' '),
            _ if is_among(INLINE, &name) => self.out.push(GAP),
            _ if is_among(BLOCKS, &name) => self.out += "\n\n",
            _ => {
                self.out.push('<');
                return &rest[1..];
            }
        }
        after
    }

    /// The text up to an element's end tag, and the text after it.
    fn content<'s>(&mut self, name: &str, rest: &'s str) -> Option<(&'s str, &'s str)> {
        if self.unclosed.iter().any(|unclosed| unclosed == name) {
            return None;
        }
        let found = rest.match_indices("</").find_map(|(at, _)| {
            let (written, after) = rest[at + 2..].split_at_checked(name.len())?;
            let after = written.eq_ignore_ascii_case(name).then(|| after.trim_start().strip_prefix('>'))??;
            Some((&rest[..at], after))
        });
        self.unclosed.extend(found.is_none().then(|| name.to_owned()));
        found
    }
}

/// The words that a link prints. A picture, a category and a link to another language's article print none.
fn label<'s>(link: &'s str, site: &Site) -> Option<&'s str> {
    let (target, label) = link.split_once('|').unwrap_or((link, ""));
    if let Some((prefix, _)) = target.split_once(':') {
        let code = prefix.split('-').next().unwrap_or_default();
        let is_language =
            prefix == "simple" || matches!(code.len(), 2 | 3) && code.bytes().all(|b| b.is_ascii_lowercase());
        let prefix = prefix.trim().to_lowercase();
        if is_among("file image category", &prefix) || site.unshown.contains(&prefix) || is_language && label.is_empty()
        {
            return None;
        }
    }
    Some(if label.is_empty() { target.trim_start_matches(':') } else { label })
}
