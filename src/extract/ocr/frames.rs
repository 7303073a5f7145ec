//! Tells whether an image file holds more than Tesseract reads: it takes only the first frame of an animation, and
//! stops at a damaged page of a TIFF file, and succeeds all the same.

use std::collections::BTreeSet;

use crate::bytes::u16_at;

/// A page that is pointed to counts even if the file ends before it. Other kinds of image have one page.
pub fn tiff_pages(file: &[u8]) -> usize {
    let is_little_endian = match file {
        [b'I', b'I', b'*', 0, ..] => true,
        [b'M', b'M', 0, b'*', ..] => false,
        _ => return 1,
    };
    let number = |at: usize, length: usize| {
        let bytes = file.get(at..at.checked_add(length)?)?.iter();
        let append = |sum: usize, byte: &u8| sum << 8 | usize::from(*byte);
        Some(if is_little_endian { bytes.rfold(0, append) } else { bytes.fold(0, append) })
    };
    let (mut directories, mut next) = (BTreeSet::new(), number(4, 4));
    while let Some(at) = next.filter(|at| *at != 0 && directories.insert(*at)) {
        next = number(at, 2).and_then(|entries| number(at + 2 + entries * 12, 4));
    }
    directories.len().max(1)
}

/// A GIF, PNG or WebP file with several frames.
pub fn is_animated(file: &[u8]) -> bool {
    match file {
        [b'G', b'I', b'F', ..] => has_second_gif_frame(file).is_some(),
        [0x89, b'P', ..] => file.windows(4).take_while(|name| name != b"IDAT").any(|name| name == b"acTL"),
        [b'R', b'I', b'F', b'F', ..] => {
            file.get(12..16) == Some(b"VP8X") && u16_at(file, 20).is_some_and(|flags| flags & 2 != 0)
        }
        _ => false,
    }
}

fn has_second_gif_frame(file: &[u8]) -> Option<()> {
    let colours = |flags: &u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
    let (mut at, mut has_first) = (13 + colours(file.get(10)?), false);
    loop {
        at += match file.get(at)? {
            b',' if std::mem::replace(&mut has_first, true) => return Some(()),
            b',' => 11 + colours(file.get(at + 9)?),
            b'!' => 2,
            _ => return None,
        };
        while *file.get(at)? > 0 {
            at += 1 + usize::from(file[at]);
        }
        at += 1;
    }
}
