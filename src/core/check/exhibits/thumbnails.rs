//! Writes a figure's thumbnail as a PNG.

use std::io::Write;

use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};

use crate::model::Figure;

/// In the picture's own shape, as far as that is no more than twice as high as wide.
pub fn png(figure: &Figure) -> Vec<u8> {
    let height = (Figure::WIDTH * figure.size.1 as usize / figure.size.0.max(1) as usize).clamp(1, 2 * Figure::WIDTH);
    let row = |y: usize| figure.shades.chunks(Figure::WIDTH).nth(y * Figure::HEIGHT / height).unwrap_or_default();
    // Each row starts with the number of its filter, which is none.
    let rows = Vec::from_iter((0..height).flat_map(|y| [0].iter().chain(row(y))).copied());
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
    let packed = packer.write_all(&rows).and_then(|()| packer.finish()).unwrap_or_default();
    let [width, height] = [Figure::WIDTH, height].map(|pixels| (pixels as u32).to_be_bytes());
    let header = [&width[..], &height, &[8, 0, 0, 0, 0]].concat();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, content) in [(b"IHDR", header), (b"IDAT", packed), (b"IEND", Vec::new())] {
        let (chunk, mut sum) = ([&name[..], &content].concat(), Crc::new());
        sum.update(&chunk);
        file.extend([&(content.len() as u32).to_be_bytes()[..], &chunk, &sum.sum().to_be_bytes()].concat());
    }
    file
}
