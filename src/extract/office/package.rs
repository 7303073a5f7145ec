//! Reads the parts of an OOXML or ODF file, which is a zip, within the limits.

use std::io::Cursor;

use zip::ZipArchive;

use super::objects;
use super::xml::{Node, Tree};
use crate::Limits;
use crate::archive::{is_bomb, read_exactly, zip_error};
use crate::builder::Builder;
use crate::error::Result;
use crate::model::Properties;
use crate::{dates, encoding, refusal};

/// Word spends up to about this many bytes of XML on one of text, over a long document.
const XML_PER_TEXT_BYTE: u64 = 8;
/// Short documents spend more, so a low limit on text does not lower this one.
const LEAST_XML_LIMIT: u64 = 64 << 20;
const KINDS_WITH_TEXT: [&str; 7] = ["image", "footnotes", "endnotes", "notesSlide", "drawing", "oleObject", "package"];

pub struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    packed: u64,
    expanded: u64,
    limits: &'a Limits,
    /// A link leads to a part that may hold text, and is not there.
    lacks_part: bool,
}

/// A link from one part to another.
pub struct Relation {
    pub id: String,
    /// The last word of the type, such as "footnotes".
    pub kind: String,
    pub part: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8], limits: &'a Limits) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(zip_error)?;
        Ok(Self { zip, packed: bytes.len() as u64, expanded: 0, limits, lacks_part: false })
    }

    pub fn has(&self, part: &str) -> bool {
        self.index(part).is_some()
    }

    /// Part names ignore case.
    fn index(&self, part: &str) -> Option<usize> {
        let is_same = |name: &[u8]| name.eq_ignore_ascii_case(part.as_bytes());
        self.zip.index_for_name(part).or_else(|| self.zip.file_names_raw().position(is_same))
    }

    pub fn bytes(&mut self, part: &str) -> Result<Vec<u8>> {
        let index = self.index(part).ok_or_else(|| refusal::corrupt("a part of it is missing"))?;
        let member = self.zip.by_index(index).map_err(zip_error)?;
        let size = member.size();
        self.expanded = self.expanded.saturating_add(size);
        if is_bomb(member.compressed_size(), size) || is_bomb(self.packed, self.expanded) {
            return Err(refusal::bomb());
        }
        if size > (u64::from(self.limits.max_text_bytes) * XML_PER_TEXT_BYTE).max(LEAST_XML_LIMIT) {
            return Err(refusal::too_large("its text is", self.limits.max_text_bytes.into(), "max_text_bytes"));
        }
        read_exactly(member, size)
    }

    pub fn xml(&mut self, part: &str) -> Result<String> {
        String::from_utf8(self.bytes(part)?)
            .or_else(|other| encoding::decode(other.as_bytes()))
            .map_err(|_| refusal::corrupt("a part of it is not XML"))
    }

    /// An absent part reads as an empty one.
    pub fn optional_xml(&mut self, part: &str) -> Result<String> {
        if self.has(part) { self.xml(part) } else { Ok(String::new()) }
    }

    /// The links of an OOXML part to parts that exist. Those of the whole package are under the empty name.
    pub fn relations(&mut self, part: &str) -> Result<Vec<Relation>> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let xml = self.optional_xml(&resolve(folder, &format!("_rels/{name}.rels")))?;
        let tree = Tree::parse(&xml)?;
        let inner = tree.top().all("Relationship").filter(|link| !link.has("TargetMode", "External"));
        let relations = inner.filter_map(|link| {
            let kind = link.attribute("Type")?.rsplit('/').next()?.to_owned();
            Some(Relation { id: link.attribute("Id")?.into(), kind, part: resolve(folder, &link.attribute("Target")?) })
        });
        let (present, absent): (Vec<_>, Vec<_>) = relations.partition(|relation| self.has(&relation.part));
        self.lacks_part |= absent.iter().any(|relation| KINDS_WITH_TEXT.contains(&relation.kind.as_str()));
        Ok(present)
    }

    pub fn main_part(&mut self, usual: &str) -> Result<String> {
        Ok(part_of_kind(&self.relations("")?, "officeDocument").unwrap_or(usual).to_owned())
    }

    pub fn note_damage(&self, out: &mut Builder) {
        if self.lacks_part {
            out.part_not_read("a part of it", &refusal::corrupt("a picture, a note or an object is missing"));
        }
        // Programs differ on which of the two they show, so what was read may not be what a person sees.
        if self.zip.has_duplicate_names() {
            out.part_not_read("a part of it", &refusal::corrupt("two parts have one name"));
        }
    }

    /// Encloses the embedded objects that an OOXML part shows.
    pub fn enclose_objects(&mut self, part: Node, relations: &[Relation], out: &mut Builder) {
        let shown = part
            .descendants()
            .filter(|node| matches!(node.name(), "OLEObject" | "objectEmbed" | "oleObj" | "oleObject"));
        let class =
            |object: &Node| object.attribute("ProgID").or(object.attribute("progId")).unwrap_or_default().into_owned();
        let with_prose = shown.filter(|object| !objects::holds_no_prose(&class(object)));
        let (icons, objects): (Vec<_>, Vec<_>) = with_prose.partition(|object| {
            object.has("DrawAspect", "Icon") || object.has("showAsIcon", "1") || object.has("dvAspect", "DVASPECT_ICON")
        });
        // Their words are not on the page, and would dilute the score of those that are.
        if !icons.is_empty() {
            out.not_read(
                "a file that is attached as an icon was not checked; ask for it on its own".to_owned(),
                Vec::new(),
            );
        }
        let mut parts: Vec<_> =
            objects.iter().filter_map(|object| part_by_id(relations, &object.attribute("id")?)).collect();
        parts.dedup();
        for part in parts {
            match self.bytes(part) {
                Ok(file) => out.enclose(objects::NAME, file),
                Err(error) => out.part_not_read(objects::NAME, &error),
            }
        }
    }

    /// OOXML's properties. Damage to them does not fail the document.
    pub fn properties(&mut self) -> Properties {
        let [core, app] = ["docProps/core.xml", "docProps/app.xml"].map(|part| self.xml(part).unwrap_or_default());
        let (Ok(core), Ok(app)) = (Tree::parse(&core), Tree::parse(&app)) else { return Properties::default() };
        Properties {
            title: core.top().text_of("title"),
            author: core.top().text_of("creator"),
            last_modified_by: core.top().text_of("lastModifiedBy"),
            created: dates::parse(&core.top().text_of("created")),
            modified: dates::parse(&core.top().text_of("modified")),
            producer: app.top().text_of("Application"),
        }
    }
}

pub fn part_of_kind<'a>(relations: &'a [Relation], kind: &str) -> Option<&'a str> {
    relations.iter().find(|relation| relation.kind == kind).map(|relation| relation.part.as_str())
}

pub fn part_by_id<'a>(relations: &'a [Relation], id: &str) -> Option<&'a str> {
    relations.iter().find(|relation| relation.id == id).map(|relation| relation.part.as_str())
}

/// The name of the part that a link from `folder` points to.
pub fn resolve(folder: &str, target: &str) -> String {
    let mut parts = Vec::new();
    for part in (if target.starts_with('/') { "" } else { folder }).split('/').chain(target.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
