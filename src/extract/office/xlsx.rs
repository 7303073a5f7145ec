//! Reads XLSX: each sheet is a page, and each cell a paragraph. Text boxes follow their sheet.

use super::package::{Package, part_by_id, part_of_kind};
use super::pptx;
use super::xml::{Node, Tree};
use crate::Limits;
use crate::builder::Builder;
use crate::error::Result;
use crate::model::RegionKind;
use crate::refusal;

pub fn read(bytes: &[u8], limits: &Limits) -> Result<Builder> {
    let mut package = Package::open(bytes, limits)?;
    let main = package.main_part("xl/workbook.xml")?;
    let (xml, links) = (package.xml(&main)?, package.relations(&main)?);
    let shared = package.optional_xml(part_of_kind(&links, "sharedStrings").unwrap_or("xl/sharedStrings.xml"))?;
    let shared: Vec<String> = Tree::parse(&shared)?.top().all("si").map(string).collect();
    let mut out = Builder::default();
    for sheet in Tree::parse(&xml)?.top().all("sheet") {
        out.start_page();
        let Some(part) = sheet.attribute("id").and_then(|id| part_by_id(&links, &id)) else {
            out.part_not_read("a sheet", &refusal::corrupt("it is missing"));
            continue;
        };
        let xml = package.xml(part)?;
        for row in Tree::parse(&xml)?.top().all("row") {
            let start = out.mark();
            for cell in row.all("c") {
                let value = cell.child("is").map_or_else(|| cell.text_of("v"), string);
                let is_shared = cell.has("t", "s");
                let text = value.trim().parse::<usize>().ok().filter(|_| is_shared).and_then(|index| shared.get(index));
                out.write_paragraph(text.unwrap_or(&value), Some(RegionKind::TableCell));
                out.admit(limits)?;
            }
            out.end_row(start);
        }
        let relations = package.relations(part)?;
        package.enclose_objects(Tree::parse(&xml)?.top(), &relations, &mut out);
        for drawing in relations.iter().filter(|relation| relation.kind == "drawing") {
            out.append(pptx::diagram(Tree::parse(&package.xml(&drawing.part)?)?.top()), None);
            for image in package.relations(&drawing.part)?.iter().filter(|relation| relation.kind == "image") {
                out.enclose(&image.part, package.bytes(&image.part)?);
            }
        }
    }
    package.note_damage(&mut out);
    out.properties = package.properties();
    Ok(out)
}

/// Without the guide to pronunciation that Japanese cells carry.
fn string(item: Node) -> String {
    item.children().filter(|child| matches!(child.name(), "t" | "r")).map(|part| unescaped(&part.text())).collect()
}

/// Excel writes what XML cannot hold as `_x000D_`, and an underscore that would start that as `_x005F_`.
fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        let code = after.get(..5).and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
        plain += before;
        match code.and_then(char::from_u32) {
            Some(letter) => plain.push(if letter.is_control() { ' ' } else { letter }),
            None => plain += "_x",
        }
        rest = &after[code.and_then(char::from_u32).map_or(0, |_| 5)..];
    }
    plain + rest
}
