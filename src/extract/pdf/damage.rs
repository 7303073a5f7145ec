//! Finds the damage that the parser passes over: streams that decode in part, and objects that are missing.

use flate2::{Decompress, FlushDecompress, Status};
use foldhash::{HashMap, HashSet};
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Array, Dict, Name, ObjRef, Object, Stream};
use hayro_syntax::page::Page;
use hayro_syntax::{Filter, Pdf};
use zune_jpeg::JpegDecoder;
use zune_png::zune_core::bytestream::ZCursor;
use zune_png::zune_core::options::DecoderOptions;

/// Forms and page trees nest no deeper, unless they were made to exhaust the stack.
const DEEPEST: usize = 32;

/// Remembers which forms and fonts are sound, since pages share them.
#[derive(Default)]
pub struct Inspector {
    forms: HashMap<ObjRef, bool>,
    fonts: HashSet<ObjRef>,
}

impl Inspector {
    /// `is_finished` says that the parser got to the end of the page's commands.
    pub fn is_damaged(&mut self, page: &Page, is_finished: bool) -> bool {
        let is_whole = match page.raw().get::<Object>(b"Contents") {
            Some(Object::Stream(stream)) => is_sound(&stream) && (page.page_stream().is_some() || is_empty(&stream)),
            Some(Object::Array(parts)) => {
                let decodes = |part: &Stream| is_sound(part) && (part.decoded().is_ok() || is_empty(part));
                parts.iter::<Stream>().filter(decodes).count() == parts.raw_iter().count()
            }
            _ => page.raw().get_ref(b"Contents").is_none(),
        };
        let (resources, content) = (page.resources(), page.page_stream().unwrap_or_default());
        !is_whole
            || !is_finished && loses_commands(content)
            || !self.has_all(&resources.fonts, &resources.x_objects, content, 0)
    }

    /// Whether the fonts, pictures and forms that `content` names are there, and the forms sound.
    fn has_all(&mut self, fonts: &Dict, objects: &Dict, content: &[u8], depth: usize) -> bool {
        let is_named = |name: &Name| {
            let follows = |rest: &[u8]| {
                rest.strip_prefix(&**name).is_some_and(|rest| !rest.first().is_some_and(u8::is_ascii_alphanumeric))
            };
            content.split(|&byte| byte == b'/').any(follows)
        };
        fonts.keys().all(|name| self.is_font(fonts, &name) || !is_named(&name))
            && objects.keys().all(|name| self.is_drawable(objects, &name, depth) || !is_named(&name))
    }

    fn is_font(&mut self, fonts: &Dict, name: &Name) -> bool {
        let Some(id) = fonts.get_ref(&**name) else { return true };
        self.fonts.contains(&id) || fonts.get::<Dict>(&**name).is_some() && self.fonts.insert(id)
    }

    fn is_drawable(&mut self, objects: &Dict, name: &Name, depth: usize) -> bool {
        let Some(id) = objects.get_ref(&**name).filter(|_| depth < DEEPEST) else { return true };
        if let Some(known) = self.forms.get(&id) {
            return *known;
        }
        // A form may list itself among its resources.
        self.forms.insert(id, true);
        let is_drawable = objects.get::<Stream>(&**name).is_some_and(|object| {
            if object.dict().get::<Name>(b"Subtype").as_deref() != Some(b"Form") || is_empty(&object) {
                return true;
            }
            let resources = object.dict().get::<Dict>(b"Resources").unwrap_or_default();
            let [fonts, inner] = [&b"Font"[..], b"XObject"].map(|key| resources.get::<Dict>(key).unwrap_or_default());
            is_sound(&object)
                && object
                    .decoded()
                    .is_ok_and(|content| !loses_commands(&content) && self.has_all(&fonts, &inner, &content, depth + 1))
        });
        self.forms.insert(id, is_drawable);
        is_drawable
    }
}

/// True if the parser stops at a bad token, and text or a picture is drawn after it. Viewers skip the token.
fn loses_commands(content: &[u8]) -> bool {
    let draws = |word: &[u8]| matches!(word, b"Tj" | b"TJ" | b"Do");
    let ended = [content, b"\nEnd"].concat();
    let (mut commands, mut parsed, mut is_finished) = (UntypedIter::new(&ended), 0, false);
    while let Some(command) = commands.next() {
        parsed += usize::from(draws(command.operator));
        is_finished = &command.operator[..] == b"End";
    }
    !is_finished && content.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| draws(word)).count() > parsed
}

fn is_empty(stream: &Stream) -> bool {
    stream.raw_data().trim_ascii().is_empty()
}

/// False if the stream names an unknown filter, or its compressed data breaks off or fails its checksum.
pub fn is_sound(stream: &Stream) -> bool {
    let (filters, mut data) = (stream.filters(), stream.raw_data());
    let named = match stream.dict().get::<Object>(b"Filter") {
        Some(Object::Name(_)) => 1,
        Some(Object::Array(names)) => names.raw_iter().count(),
        _ => 0,
    };
    if filters.len() < named {
        return false;
    }
    for filter in filters {
        match filter {
            _ if data.trim_ascii().is_empty() => break,
            Filter::Ascii85Decode => {
                let entries = lopdf::Dictionary::from_iter([("Filter", lopdf::Object::from("ASCII85Decode"))]);
                let Ok(decoded) = lopdf::Stream::new(entries, data.into_owned()).decompressed_content() else {
                    return false;
                };
                data = decoded.into();
            }
            Filter::FlateDecode => return inflates(&data),
            Filter::DctDecode => return is_whole_jpeg(&data),
            _ => break,
        }
    }
    true
}

fn inflates(data: &[u8]) -> bool {
    // Nothing if the data is wrong, and else whether its end was reached.
    let inflate = |data: &[u8], has_checksum: bool| {
        let (mut inflater, mut sink) = (Decompress::new(has_checksum), [0; 1 << 15]);
        loop {
            let before = (inflater.total_in(), inflater.total_out());
            let status = inflater.decompress(data.get(before.0 as usize..)?, &mut sink, FlushDecompress::None).ok()?;
            if status == Status::StreamEnd || before == (inflater.total_in(), inflater.total_out()) {
                return Some(status == Status::StreamEnd);
            }
        }
    };
    // Some programs leave out the header or the checksum, or flush the stream and never end it.
    match inflate(data, true) {
        Some(true) => true,
        Some(false) => {
            data.ends_with(&[0, 0, 0xff, 0xff]) || inflate(data.get(2..).unwrap_or(data), false) == Some(true)
        }
        None => inflate(data, false) == Some(true),
    }
}

/// True if the mark that ends the image follows the one that starts its last scan.
fn is_whole_jpeg(data: &[u8]) -> bool {
    data.windows(2).rfind(|pair| matches!(pair, [0xff, 0xd9 | 0xda])).is_some_and(|mark| mark[1] == 0xd9)
}

pub fn is_bad_jpeg(stream: &Stream) -> bool {
    let strict = DecoderOptions::default().set_strict_mode(true).set_max_width(1 << 16).set_max_height(1 << 16);
    stream.filters()[..] == [Filter::DctDecode]
        && JpegDecoder::new_with_options(ZCursor::new(&*stream.raw_data()), strict).decode().is_err()
}

/// The indexes, in rising order, of the pages that the file lists and does not hold.
pub fn lost_pages(pdf: &Pdf) -> Vec<usize> {
    fn walk(node: &Dict, depth: usize, seen: &mut HashSet<ObjRef>, pdf: &Pdf, present: &mut Vec<bool>) {
        for kid in node.get::<Array>(b"Kids").iter().flat_map(Array::raw_iter) {
            match kid.as_obj_ref().map(|id| (seen.insert(id), pdf.xref().get::<Dict>(id.into()))) {
                Some((false, _)) => {}
                Some((_, Some(kid))) if kid.contains_key(b"Kids") && depth < DEEPEST => {
                    walk(&kid, depth + 1, seen, pdf, present);
                }
                Some((_, kid)) => present.push(kid.is_some()),
                None => present.push(true),
            }
        }
    }
    let root = pdf.xref().get::<Dict>(pdf.xref().root_id()).and_then(|catalog| catalog.get::<Dict>(b"Pages"));
    let Some(root) = root.filter(|root| root.get::<usize>(b"Count") != Some(pdf.pages().len())) else { return vec![] };
    let mut present = Vec::new();
    walk(&root, 0, &mut HashSet::default(), pdf, &mut present);
    (0..present.len()).filter(|&index| !present[index]).collect()
}
