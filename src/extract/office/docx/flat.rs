//! Reads Word's single-file XML: that of Word 2003, or a whole package in one file.

use super::story::Story;
use super::styles::Styles;
use super::theme::Theme;
use super::{append_notes, page_look, unread_part};
use crate::builder::Builder;
use crate::error::Result;
use crate::ocr::{Picture, Seat, Tools, read_pictures};
use crate::office::package::resolve;
use crate::office::xml::{Node, Tree};
use crate::office::{objects, pptx};
use crate::{encoding, refusal};

const MAIN: &str = "/word/document.xml";

pub fn read(bytes: &[u8], tools: &mut Tools) -> Result<Builder> {
    let xml = encoding::decode(bytes)?;
    let tree = Tree::parse(&xml)?;
    let top = tree.top();
    let body = top.find("body").ok_or_else(|| refusal::corrupt("it has no body"))?;
    let (styles, page) = (Styles::new(top, Theme::new(top)), page_look(top));
    let mut embed = |id: &str| match linked(top, MAIN, id).and_then(|part| part.find("dataModel")) {
        Some(diagram) => pptx::diagram(diagram),
        None => unread_part(refusal::unsupported("a file merged into Word XML")),
    };
    let mut story = Story::new(&styles, &mut embed);
    story.meet_notes(top);
    let mut out = story.read(body, page);
    let pictures = story.take_pictures();
    read_pictures(&mut out, pictures, |link| encoding::from_base64(&linked(top, MAIN, &link)?.text()), tools);
    append_notes(top, body, page, &mut story, &mut out);
    let parts = top.find("package").into_iter().flat_map(Node::children);
    for (part, margin) in
        parts.filter_map(|part| Some((part.attribute("name")?, part.find("hdr").or(part.find("ftr"))?)))
    {
        story.take_pictures();
        let furniture = story.read(margin, page);
        let pictures = story.take_pictures().into_iter().map(|picture| Picture { seat: Seat::Margin, ..picture });
        read_pictures(
            &mut out,
            pictures.collect(),
            |link| encoding::from_base64(&linked(top, &part, &link)?.text()),
            tools,
        );
        out.append_furniture(furniture);
    }
    if body.all("OLEObject").any(|object| !objects::holds_no_prose(&object.attribute("ProgID").unwrap_or_default())) {
        out.part_not_read(objects::NAME, &refusal::unsupported("a file inside Word XML"));
    }
    Ok(out)
}

/// What a link in the part `from` points to: a part of the package, or Word 2003's data of that name.
fn linked<'a>(top: Node<'a>, from: &str, link: &str) -> Option<Node<'a>> {
    let part = |name: &str| top.find("package")?.children().find(|part| part.has("name", name));
    let Some(relations) = part(&format!("{}.rels", from.replacen("/word/", "/word/_rels/", 1))) else {
        return top.all("binData").find(|data| data.has("name", link));
    };
    let target = relations.all("Relationship").find(|relation| relation.has("Id", link))?.attribute("Target")?;
    part(&format!("/{}", resolve("word", &target)))
}
