//! Finds the files inside a PDF: attachments, and the members of a portfolio.

use foldhash::HashSet;
use hayro_syntax::Pdf;
use hayro_syntax::object::{Array, Dict, Object, Stream, String as PdfString};

use super::damage;
use super::strings::text_string;
use crate::builder::Builder;
use crate::refusal;

/// Ends a tree of names whose nodes are each other's children.
const MOST_NODES: usize = 10_000;
/// Attachments wait in memory to be read, so only this much of them is unpacked.
const MOST_BYTES: usize = 256 << 20;

struct Attachment<'a> {
    name: String,
    stream: Option<Stream<'a>>,
}

impl Attachment<'_> {
    /// Nothing if the file is damaged or missing.
    fn bytes(&self) -> Option<Vec<u8>> {
        Some(self.stream.as_ref().filter(|stream| damage::is_sound(stream))?.decoded().ok()?.into_owned())
    }
}

pub fn enclose(pdf: &Pdf, out: &mut Builder) {
    let mut unpacked = 0;
    for file in find(pdf) {
        if unpacked > MOST_BYTES {
            out.part_not_read(&file.name, &refusal::reader_failed("the attachments are too large; send it by itself"));
        } else if let Some(bytes) = file.bytes() {
            unpacked += bytes.len();
            out.enclose(&file.name, bytes);
        } else {
            out.part_not_read(&file.name, &refusal::corrupt("an attachment does not decode"));
        }
    }
}

fn find(pdf: &Pdf) -> Vec<Attachment<'_>> {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    let tree = catalog.get::<Dict>(b"Names").and_then(|names| names.get::<Dict>(b"EmbeddedFiles"));
    let (mut nodes, mut files) = (Vec::from_iter(tree), Vec::new());
    let mut visited = 0;
    while let Some(node) = nodes.get(visited).cloned() {
        visited += 1;
        let room = MOST_NODES - nodes.len();
        nodes.extend(node.get::<Array>(b"Kids").iter().flat_map(Array::iter::<Dict>).take(room));
        files.extend(node.get::<Array>(b"Names").iter().flat_map(Array::iter::<Object>).filter_map(Object::into_dict));
    }
    for page in pdf.pages().iter() {
        let annotations = page.raw().get::<Array>(b"Annots");
        files.extend(annotations.iter().flat_map(Array::iter::<Dict>).filter_map(|note| note.get::<Dict>(b"FS")));
    }
    let mut seen = HashSet::default();
    let mut found: Vec<_> = files.iter().filter_map(attachment).collect();
    found.retain(|file| file.stream.as_ref().is_none_or(|stream| seen.insert(stream.obj_id())));
    found
}

fn attachment<'a>(file: &Dict<'a>) -> Option<Attachment<'a>> {
    let name = file.get::<PdfString>(b"UF").or_else(|| file.get(b"F")).map(|name| text_string(name.as_bytes()));
    let streams = file.get::<Dict>(b"EF")?;
    let name = name.unwrap_or_else(|| "attachment".to_owned());
    // Distiller attaches its own settings.
    (!name.ends_with(".joboptions"))
        .then(|| Attachment { name, stream: streams.get(b"F").or_else(|| streams.get(b"UF")) })
}

/// An XFA form that only Adobe's viewer lays out. Its one page asks for that viewer.
pub fn is_dynamic_form(pdf: &Pdf) -> bool {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    catalog.get::<bool>(b"NeedsRendering") == Some(true)
}
