//! A MediaWiki XML dump. It is cut at its tags before any XML is parsed, so that a bad page costs only itself.

use std::io;
use std::sync::Arc;

use super::wikitext::{self, Site};
use super::{Article, Content, Input, LARGEST_RECORD, Record, bad, cut_off, read_through};
use crate::dates;
use crate::error::Result;
use crate::office::xml::{Node, Tree};

const ARTICLE_NAMESPACE: &str = "0";
const FILE_NAMESPACE: &str = "6";
const CATEGORY_NAMESPACE: &str = "14";

#[derive(Default)]
pub struct Pages {
    pub site: Arc<Site>,
    /// The last call has read the start tag of the next page.
    in_page: bool,
    /// The last tag was the dump's last. Several dumps may be joined in one file.
    ended: bool,
}

impl Pages {
    pub fn next(&mut self, input: &mut Input) -> io::Result<Option<Record>> {
        let mut xml = Vec::from(if self.in_page { "<page>" } else { "" });
        loop {
            let start = xml.len();
            let read = read_through(input, b'>', &mut xml)?;
            let piece = xml[start..].trim_ascii();
            if read == 0 {
                return if self.ended { Ok(None) } else { Err(cut_off("the dump has no </mediawiki> at its end")) };
            }
            self.ended = piece.ends_with(b"</mediawiki>") || (self.ended && piece.is_empty());
            // Text has its "<" escaped, so these are always tags.
            let (opens, closes) = (piece.ends_with(b"<page>"), piece.ends_with(b"</page>"));
            if xml.len() as u64 >= LARGEST_RECORD {
                self.in_page = false;
                return Ok(Some(Record::TOO_LARGE));
            } else if self.in_page && (opens || self.ended) {
                self.in_page = opens;
                return Ok(Some(Record(Content::Bad("the page has no end"))));
            } else if self.in_page && closes {
                self.in_page = false;
                return Ok(Some(Record(Content::Page(Arc::clone(&self.site), xml))));
            } else if self.in_page && piece.ends_with(b"<revision>") {
                keep_last_revision(&mut xml);
            } else if opens || piece.ends_with(b"<siteinfo>") {
                (self.in_page, xml) = (opens, Vec::from(if opens { "<page>" } else { "<siteinfo>" }));
            } else if piece.ends_with(b"</siteinfo>") {
                self.site = Arc::new(site(&xml).map_err(|_| io::Error::other("its <siteinfo> is malformed"))?);
            }
        }
    }
}

/// A dump with history lists a page's revisions oldest first, and may hold gigabytes of them.
fn keep_last_revision(page: &mut Vec<u8>) {
    const TAG: &[u8] = b"<revision>";
    if let Some(first) = page.windows(TAG.len()).position(|bytes| bytes == TAG) {
        page.truncate(first + TAG.len());
    }
}

fn parse(xml: &[u8]) -> Result<Tree<'_>> {
    Tree::parse(str::from_utf8(xml).map_err(|_| bad("it is not UTF-8"))?).map_err(|_| bad("its XML is malformed"))
}

fn field(parent: Node, name: &str) -> Option<String> {
    parent.descendants().find(|node| node.name() == name).map(Node::text)
}

fn site(xml: &[u8]) -> Result<Site> {
    let tree = parse(xml)?;
    let is_unshown =
        |node: &Node| node.attribute("key").is_some_and(|key| [FILE_NAMESPACE, CATEGORY_NAMESPACE].contains(&&*key));
    // The base is the main page's address, such as "https://en.wikipedia.org/wiki/Main_Page".
    let base = field(tree.top(), "base").unwrap_or_default();
    let end = ["title=", "/wiki/", "/"].into_iter().find_map(|mark| Some(base.rfind(mark)? + mark.len()));
    Ok(Site {
        name: field(tree.top(), "sitename").unwrap_or_default(),
        address: base[..end.unwrap_or(0)].to_owned(),
        unshown: tree.top().descendants().filter(is_unshown).map(|node| node.text().to_lowercase()).collect(),
    })
}

pub fn article(site: &Site, xml: &[u8]) -> Result<Option<Article>> {
    let tree = parse(xml)?;
    let field = |name| field(tree.top(), name);
    if field("ns").is_some_and(|number| number.trim() != ARTICLE_NAMESPACE) || field("redirect").is_some() {
        return Ok(None);
    }
    let (title, source) = field("title").zip(field("text")).ok_or_else(|| bad("the page has no title or no text"))?;
    let is_redirect = source.trim_start().get(..9).is_some_and(|start| start.eq_ignore_ascii_case("#redirect"));
    if is_redirect || field("model").is_some_and(|model| model != "wikitext") {
        return Ok(None);
    }
    let date = field("timestamp").and_then(|time| dates::parse(&time));
    Ok(Some(Article { url: address(site, &title), title, date, text: wikitext::prose(&source, site) }))
}

/// Escaped as MediaWiki does it.
fn address(site: &Site, title: &str) -> String {
    let escaped = title.bytes().map(|byte| match byte {
        b' ' => "_".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"_-.,:;()!*/@$~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    if site.address.is_empty() { String::new() } else { site.address.clone() + &String::from_iter(escaped) }
}
