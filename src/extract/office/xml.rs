//! A compact XML tree that borrows from its source. Names are matched without their prefixes.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;

use crate::error::Result;
use crate::refusal;

/// Real documents nest some tens deep, and the readers recurse.
const DEEPEST: usize = 400;
/// The names of the nodes that are not elements.
const TEXT: &str = "#text";
const CDATA: &str = "#cdata";

struct Entry<'a> {
    name: &'a str,
    /// The attributes of an element, or the text.
    source: &'a str,
    /// How many entries this one and its descendants take.
    length: usize,
}

pub struct Tree<'a>(Vec<Entry<'a>>);

/// An element or a piece of text: its own entry, then those of its descendants.
#[derive(Clone, Copy)]
pub struct Node<'a>(&'a [Entry<'a>]);

impl<'a> Tree<'a> {
    pub fn parse(xml: &'a str) -> Result<Self> {
        let xml = xml.trim_start_matches('\u{feff}');
        let mut reader = Reader::from_str(xml);
        reader.config_mut().allow_dangling_amp = true;
        let (mut entries, mut open) = (vec![Entry { name: "", source: "", length: 1 }], Vec::new());
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|_| refusal::corrupt("its XML is malformed"))?;
            let source = xml.get(start..reader.buffer_position() as usize).unwrap_or_default();
            let inner = |before: usize, after: usize| source.get(before..source.len().saturating_sub(after));
            match event {
                Event::Start(_) | Event::Empty(_) => {
                    let is_empty = matches!(event, Event::Empty(_));
                    let tag = inner(1, 1 + usize::from(is_empty)).unwrap_or_default();
                    let (name, source) = tag.split_at(tag.bytes().position(|byte| byte <= b' ').unwrap_or(tag.len()));
                    open.extend((!is_empty).then_some(entries.len()));
                    entries.push(Entry { name: local(name), source, length: 1 });
                }
                Event::End(_) => {
                    let index = open.pop().unwrap_or(0);
                    entries[index].length = entries.len() - index;
                }
                Event::Text(_) | Event::GeneralRef(_) => entries.push(Entry { name: TEXT, source, length: 1 }),
                Event::CData(_) => entries.push(Entry { name: CDATA, source: inner(9, 3).unwrap_or(""), length: 1 }),
                Event::Eof if open.is_empty() => break,
                Event::Eof => return Err(refusal::corrupt("its XML has no end")),
                _ => {}
            }
            if open.len() > DEEPEST {
                return Err(refusal::corrupt("its XML is nested too deep"));
            }
        }
        entries[0].length = entries.len();
        Ok(Self(entries))
    }

    /// The node above the root element.
    pub fn top(&self) -> Node<'_> {
        Node(&self.0)
    }
}

fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

fn unescaped(source: &str) -> Cow<'_, str> {
    unescape(source).unwrap_or(Cow::Borrowed(source))
}

impl<'a> Node<'a> {
    pub fn name(self) -> &'a str {
        self.0[0].name
    }

    /// The text of a node that is not an element.
    pub fn as_text(self) -> Option<Cow<'a, str>> {
        match self.name() {
            TEXT => Some(unescaped(self.0[0].source)),
            CDATA => Some(Cow::Borrowed(self.0[0].source)),
            _ => None,
        }
    }

    /// All the text inside.
    pub fn text(self) -> String {
        self.descendants().filter_map(Node::as_text).collect()
    }

    /// Finds by local name, or by full name if `name` has a prefix.
    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        let mut attributes = Attributes::new(self.0[0].source, 0);
        attributes.with_checks(false);
        let found = attributes.map_while(Result::ok).find(|found| found.key.0 == name || local(found.key.0) == name)?;
        Some(match found.value {
            Cow::Borrowed(value) => unescaped(value),
            owned => owned,
        })
    }

    pub fn has(self, name: &str, value: &str) -> bool {
        self.attribute(name).is_some_and(|found| found == value)
    }

    pub fn number(self, name: &str) -> Option<f32> {
        self.attribute(name)?.parse().ok()
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || {
            let child;
            (child, rest) = rest.split_at_checked(rest.first()?.length)?;
            Some(Node(child))
        })
    }

    pub fn child(self, name: &str) -> Option<Node<'a>> {
        self.children().find(|child| child.name() == name)
    }

    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (1..self.0.len()).map(move |index| Node(&self.0[index..index + self.0[index].length]))
    }

    pub fn all(self, name: &'static str) -> impl Iterator<Item = Node<'a>> {
        self.descendants().filter(move |node| node.name() == name)
    }

    pub fn find(self, name: &'static str) -> Option<Node<'a>> {
        self.all(name).next()
    }

    /// The text of the first descendant of this name, or nothing.
    pub fn text_of(self, name: &'static str) -> String {
        self.find(name).map(Node::text).unwrap_or_default()
    }
}
