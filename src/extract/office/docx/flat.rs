//! Reads Word's single-file XML: that of Word 2003, or a whole package in one file.

use super::story::Story;
use super::styles::Styles;
use super::theme::Theme;
use super::{append_notes, page_look, unread_part};
use crate::error::Result;
use crate::extract::builder::Builder;
use crate::extract::ocr::{Tools, read_pictures};
use crate::extract::office::package::resolve;
use crate::extract::office::xml::{Node, Tree};
use crate::extract::office::{objects, pptx};
use crate::extract::{encoding, refusal};

pub fn read(bytes: &[u8], tools: &mut Tools) -> Result<Builder> {
    let xml = encoding::decode(bytes)?;
    let tree = Tree::parse(&xml)?;
    let top = tree.top();
    let body = top.find("body").ok_or_else(|| refusal::corrupt("it has no body"))?;
    let (styles, page) = (Styles::new(top, Theme::new(top)), page_look(top));
    let mut embed = |id: &str| match linked(top, id).and_then(|part| part.find("dataModel")) {
        Some(diagram) => pptx::diagram(diagram),
        None => unread_part(refusal::unsupported("a file merged into Word XML")),
    };
    let mut story = Story::new(&styles, &mut embed);
    story.meet_notes(top);
    let mut out = story.read(body, page);
    let pictures = story.take_pictures();
    read_pictures(&mut out, pictures, |link| encoding::from_base64(&linked(top, &link)?.text()), tools);
    append_notes(top, body, page, &mut story, &mut out);
    if body.all("OLEObject").any(|object| !objects::holds_no_prose(&object.attribute("ProgID").unwrap_or_default())) {
        out.part_not_read(objects::NAME, &refusal::unsupported("a file inside Word XML"));
    }
    Ok(out)
}

/// What a link in the body points to: a part of the package, or Word 2003's data of that name.
fn linked<'a>(top: Node<'a>, link: &str) -> Option<Node<'a>> {
    let part = |name: &str| top.find("package")?.children().find(|part| part.has("name", name));
    let Some(relations) = part("/word/_rels/document.xml.rels") else {
        return top.all("binData").find(|data| data.has("name", link));
    };
    let target = relations.all("Relationship").find(|relation| relation.has("Id", link))?.attribute("Target")?;
    part(&format!("/{}", resolve("word", &target)))
}
