//! Unwraps the objects that Windows programs embed in a document.

use crate::builder::Builder;
use crate::refusal;

/// What a report calls an object that has no name of its own.
pub const NAME: &str = "an embedded object";

/// Whether objects of this class are equations, charts, drawings or controls.
pub fn holds_no_prose(class: &str) -> bool {
    ["Equation", "MathType", "Chart", "MSGraph", "Forms.", "Draw", "ClipArt", "Visio"]
        .iter()
        .any(|kind| class.contains(kind))
}

/// An object as RTF holds it: a version, a form, three names and the data.
pub fn enclose_wrapped(object: &[u8], out: &mut Builder) {
    let mut rest = object.get(8..).unwrap_or_default();
    match [(); 4].map(|()| counted(&mut rest)) {
        [Some(class), ..] if holds_no_prose(&String::from_utf8_lossy(class)) => {}
        [Some(b"Package\0"), _, _, Some(data)] => enclose_packaged(data, out),
        [.., Some(data)] => out.enclose(NAME, data.to_vec()),
        _ => out.part_not_read(NAME, &refusal::corrupt("it has no data")),
    }
}

/// A file that was dropped on a document: its label, its path, a second path, and its bytes.
pub fn enclose_packaged(package: &[u8], out: &mut Builder) {
    let unwrap = || {
        let mut fields = package.get(2..)?.splitn(3, |&byte| byte == 0);
        let (label, mut rest) = (fields.next()?, fields.nth(1)?.get(4..)?);
        counted(&mut rest)?;
        Some((String::from_utf8_lossy(label), counted(&mut rest)?))
    };
    match unwrap() {
        Some((name, file)) => out.enclose(&name, file.to_vec()),
        None => out.enclose(NAME, package.to_vec()),
    }
}

/// Takes a field that starts with its length.
fn counted<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, after) = rest.split_first_chunk()?;
    let field;
    (field, *rest) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some(field)
}
