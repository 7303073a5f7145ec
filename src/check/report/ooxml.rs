//! Writes the little of WordprocessingML that the report needs, with elements in the order that its schema demands.

use std::io::{Cursor, Write};

use maud::{Markup, html};
use zip::write::SimpleFileOptions;

use crate::error::{Error, Reason, Result};

const WORD: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const CONTENT: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml";

#[derive(Clone, Copy, Default)]
pub struct Look {
    pub bold: bool,
    pub italic: bool,
    pub small: bool,
    pub colour: Option<&'static str>,
    pub underline: Option<&'static str>,
    pub fill: Option<&'static str>,
}

/// `text` must hold only characters that XML allows.
pub fn run(text: &str, look: Look) -> Markup {
    html! {
        w:r {
            w:rPr {
                @if look.bold { w:b {} }
                @if look.italic { w:i {} }
                @if let Some(colour) = look.colour { w:color w:val=(colour) {} }
                @if look.small { w:sz w:val="16" {} }
                @if let Some(line) = look.underline { w:u w:val=(line) {} }
                @if let Some(fill) = look.fill { w:shd w:val="clear" w:color="auto" w:fill=(fill) {} }
            }
            w:t xml:space="preserve" { (text) }
        }
    }
}

pub fn heading(level: u8, runs: Markup) -> Markup {
    html! { w:p { w:pPr { w:pStyle w:val={ "Heading" (level) } {} } (runs) } }
}

pub fn comment_start(id: usize) -> Markup {
    html! { w:commentRangeStart w:id=(id) {} }
}

pub fn comment_end(id: usize) -> Markup {
    html! { w:commentRangeEnd w:id=(id) {} w:r { w:commentReference w:id=(id) {} } }
}

pub fn comment(id: usize, time: Option<jiff::Timestamp>, paragraphs: Markup) -> Markup {
    html! { w:comment w:id=(id) w:author="corpusd" w:date=[time] { (paragraphs) } }
}

fn styles() -> Markup {
    html! {
        w:styles xmlns:w=(WORD) {
            w:docDefaults {
                w:rPrDefault { w:rPr { w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" {} w:sz w:val="22" {} } }
                w:pPrDefault { w:pPr { w:spacing w:after="140" {} } }
            }
            w:style w:type="paragraph" w:default="1" w:styleId="Normal" { w:name w:val="Normal" {} }
            @for (level, size) in [(1, 34), (2, 26)] {
                w:style w:type="paragraph" w:styleId={ "Heading" (level) } {
                    w:name w:val={ "heading " (level) } {}
                    w:basedOn w:val="Normal" {}
                    w:pPr { w:keepNext {} w:spacing w:before="280" w:after="100" {} w:outlineLvl w:val=(level - 1) {} }
                    w:rPr { w:b {} w:sz w:val=(size) {} }
                }
            }
        }
    }
}

/// Each target is a relationship's kind and its part.
fn relationships(targets: &[(&str, &str)]) -> Markup {
    html! {
        Relationships xmlns={ (PACKAGE) "/relationships" } {
            @for (kind, part) in targets { Relationship Id=(kind) Type={ (RELATIONS) "/" (kind) } Target=(part) {} }
        }
    }
}

pub fn pack(body: Markup, comments: Markup) -> Result<Vec<u8>> {
    let types = html! {
        Types xmlns={ (PACKAGE) "/content-types" } {
            Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml" {}
            Default Extension="xml" ContentType="application/xml" {}
            @for (part, kind) in [("document", "document.main"), ("styles", "styles"), ("comments", "comments")] {
                Override PartName={ "/word/" (part) ".xml" } ContentType={ (CONTENT) "." (kind) "+xml" } {}
            }
        }
    };
    let parts = [
        ("[Content_Types].xml", types),
        ("_rels/.rels", relationships(&[("officeDocument", "word/document.xml")])),
        ("word/_rels/document.xml.rels", relationships(&[("styles", "styles.xml"), ("comments", "comments.xml")])),
        ("word/document.xml", html! { w:document xmlns:w=(WORD) { w:body { (body) } } }),
        ("word/styles.xml", styles()),
        ("word/comments.xml", html! { w:comments xmlns:w=(WORD) { (comments) } }),
    ];
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in parts {
            archive.start_file(name, SimpleFileOptions::default())?;
            write!(archive, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{}"#, xml.0)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    write().map_err(|cause| Error::new(Reason::Internal, format!("cannot write the DOCX: {cause}")))
}
