//! Opens Microsoft's compound file, and hands it to the reader for what it holds.

use std::io::Cursor;

use office_oxide::cfb::{CfbReader, EntryType, parse_summary_information};

use super::converted::{self, Import};
use super::{doc, objects, ppt, xls};
use crate::Limits;
use crate::builder::Builder;
use crate::error::Result;
use crate::model::{Format, Properties};
use crate::ocr::Tools;
use crate::{dates, refusal};

type File<'a> = CfbReader<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], limits: &Limits, tools: &mut Tools) -> Result<(Format, Builder)> {
    let mut file = CfbReader::new(Cursor::new(bytes)).map_err(refusal::corrupt)?;
    let has = |stream| file.has_root_entry(stream);
    let (format, mut out) = if has("EncryptedPackage") {
        return Err(refusal::locked());
    } else if has("WordDocument") {
        let mut out = doc::read(&mut file, "", bytes, tools)?;
        pooled_objects(&mut file, &mut out, tools);
        (Format::Doc, out)
    } else if has("Workbook") || has("Book") {
        (Format::Xls, xls::read(bytes, &file.open_stream("Workbook").unwrap_or_default(), limits)?)
    } else if has("PowerPoint Document") {
        (Format::Ppt, ppt::read(bytes)?)
    } else if has("FileHeader") && has("DocInfo") {
        return Err(refusal::unsupported("a Hangul file of version 5 (HWP 5)"));
    } else if let Some(object) = object(&mut file, "") {
        (Format::Doc, object)
    } else if is_works(&mut file) {
        return converted::read(Import::Works, bytes, limits, tools);
    } else if file.entries().len() <= 1 {
        return Err(refusal::corrupt("it has no directory"));
    } else {
        return Err(refusal::unsupported("a kind of Microsoft file"));
    };
    let summary = file.open_stream("\u{5}SummaryInformation").ok();
    if let Some(summary) = summary.and_then(|stream| parse_summary_information(&stream)) {
        out.properties = Properties {
            title: summary.title.unwrap_or_default(),
            author: summary.author.unwrap_or_default(),
            last_modified_by: summary.last_author.unwrap_or_default(),
            created: summary.created.as_deref().and_then(dates::parse),
            modified: summary.modified.as_deref().and_then(dates::parse),
            producer: String::new(),
        };
    }
    Ok((format, out))
}

fn is_works(file: &mut File) -> bool {
    file.has_root_entry("MN0") || file.open_stream("CONTENTS").is_ok_and(|contents| contents.starts_with(b"CHNK"))
}

/// The file that an embedded object wraps, enclosed in an empty text. `folder` is empty or ends with a slash.
fn object(file: &mut File, folder: &str) -> Option<Builder> {
    let mut stream = |name: &str| file.open_stream_by_path(&format!("{folder}{name}")).ok();
    let mut out = Builder::default();
    if let Some(package) = stream("Package").or_else(|| stream("package_stream")) {
        out.enclose(objects::NAME, package);
    } else if let Some(pdf) = stream("CONTENTS").filter(|contents| contents.starts_with(b"%PDF")) {
        out.enclose(objects::NAME, pdf);
    } else if stream("Equation Native").is_none() {
        let class = stream("\u{1}CompObj").unwrap_or_default();
        if !objects::holds_no_prose(&String::from_utf8_lossy(&class)) {
            objects::enclose_packaged(stream("\u{1}Ole10Native")?.get(4..)?, &mut out);
        }
    }
    Some(out)
}

/// Word keeps each embedded object in a folder that is named by a number.
fn pooled_objects(file: &mut File, out: &mut Builder, tools: &mut Tools) {
    let folders = file.entries().iter().filter(|entry| entry.entry_type == EntryType::Storage);
    let paths = folders.map(|folder| format!("ObjectPool/{}", folder.name));
    for path in paths.filter(|path| file.find_entry_by_path(path).is_some()).collect::<Vec<_>>() {
        let folder = format!("{path}/");
        let inner = if file.find_entry_by_path(&format!("{folder}WordDocument")).is_some() {
            doc::read(file, &folder, &[], tools)
        } else {
            object(file, &folder).ok_or_else(|| refusal::unsupported("a kind of object"))
        };
        match inner {
            Ok(inner) => out.append(inner, None),
            Err(error) => out.part_not_read(objects::NAME, &error),
        }
    }
}
