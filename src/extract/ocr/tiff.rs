//! Counts the pages of a TIFF file, because Tesseract stops at a damaged one and still succeeds.

use std::collections::BTreeSet;

/// A page that is pointed to counts even if the file ends before it. Other kinds of image have one page.
pub fn page_count(file: &[u8]) -> usize {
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
