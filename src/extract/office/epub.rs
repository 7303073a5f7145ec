//! Reads EPUB: its chapters in reading order.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::package::{Package, resolve};
use super::xml::Tree;
use crate::Limits;
use crate::builder::Builder;
use crate::error::Result;
use crate::model::Properties;
use crate::{dates, encoding, html, refusal, sniff};

/// XHTML may close these in their own tag, which to an HTML parser opens them for the rest of the chapter.
static EMPTY_ELEMENTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("<(?:title|script|style|textarea|iframe|a|span|div)(?: [^<>]*)?/>").expect("the pattern is valid")
});

pub fn read(bytes: &[u8], limits: &Limits) -> Result<Builder> {
    let mut package = Package::open(bytes, limits)?;
    let container = package.xml("META-INF/container.xml")?;
    let main =
        Tree::parse(&container)?.top().find("rootfile").and_then(|root| root.attribute("full-path").map(String::from));
    let main = main.ok_or_else(|| refusal::corrupt("it has no list of chapters"))?;
    let (xml, encrypted) = (package.xml(&main)?, package.optional_xml("META-INF/encryption.xml")?);
    let (tree, folder) = (Tree::parse(&xml)?, main.rsplit_once('/').map_or("", |(folder, _)| folder));
    let top = tree.top();
    let parts: HashMap<_, _> = top
        .all("item")
        .filter_map(|item| {
            Some((item.attribute("id")?, resolve(folder, &encoding::unescaped(&item.attribute("href")?))))
        })
        .collect();
    let mut out = Builder::default();
    for chapter in top.all("itemref").filter_map(|entry| parts.get(&entry.attribute("idref")?)) {
        if encrypted.contains(&format!("\"{chapter}\"")) {
            return Err(refusal::locked());
        }
        match package.bytes(chapter).and_then(|bytes| encoding::decode(&bytes)) {
            Ok(page) => out.append(html::parse(&EMPTY_ELEMENTS.replace_all(&page, "")), None),
            Err(error) => out.part_not_read(chapter, &error),
        }
        out.page_break();
        out.admit(limits)?;
    }
    let images =
        top.all("item").filter(|item| item.attribute("media-type").is_some_and(|kind| kind.starts_with("image/")));
    for part in images.filter_map(|item| parts.get(&item.attribute("id")?)) {
        let picture = package.bytes(part).ok().filter(|picture| sniff::is_picture(picture));
        picture.into_iter().for_each(|picture| out.enclose(part, picture));
    }
    // The chapters link to the pictures that the book holds.
    out.links.truncate(out.links.len().saturating_sub(out.enclosed.len()));
    package.note_damage(&mut out);
    out.properties = Properties {
        title: top.text_of("title"),
        author: top.text_of("creator"),
        created: dates::parse(&top.text_of("date")),
        ..Properties::default()
    };
    Ok(out)
}
