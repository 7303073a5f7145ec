//! Decodes the older formats in which a figure may be saved: BMP without compression, and the first frame of a GIF.

use weezl::BitOrder;
use weezl::decode::Decoder;

use super::grey::{Grey, MOST_PIXELS, brightness};
use crate::bytes::{u16_at, u32_at};

pub fn decode(file: &[u8]) -> Option<Grey> {
    match file {
        [b'B', b'M', ..] => from_bmp(file),
        [b'G', b'I', b'F', ..] => from_gif(file),
        _ => None,
    }
}

fn from_bmp(file: &[u8]) -> Option<Grey> {
    const HEADER: usize = 14;
    let (width, signed_height, depth) = (u32_at(file, 18)?, u32_at(file, 22)? as i32, u16_at(file, 28)?);
    let (height, is_plain) = (signed_height.unsigned_abs() as usize, matches!(u32_at(file, 30)?, 0 | 3));
    if !is_plain || !matches!(depth, 8 | 24 | 32) || !(1..=MOST_PIXELS).contains(&width.checked_mul(height)?) {
        return None;
    }
    let (palette, stride) = (file.get(HEADER + u32_at(file, HEADER)?..)?, (width * depth / 8).next_multiple_of(4));
    let shade = |pixel: &[u8]| {
        let colour = if let &[index] = pixel { palette.get(4 * usize::from(index)..)? } else { pixel };
        colour.first_chunk().map(|&[blue, green, red]| brightness(&[red, green, blue]))
    };
    let mut rows = Vec::from_iter(file.get(u32_at(file, 10)?..)?.chunks_exact(stride).take(height));
    if signed_height > 0 {
        rows.reverse();
    }
    let pixels = rows.iter().flat_map(|row| row.chunks_exact(depth / 8).take(width)).map(shade);
    Grey::new(width, height, pixels.collect::<Option<_>>()?)
}

fn from_gif(file: &[u8]) -> Option<Grey> {
    let mut rest = file.get(13..)?;
    let (mut shades, mut clear) = (palette(file[10], &mut rest)?, None);
    while let [b'!', kind] = *rest.first_chunk()? {
        rest = &rest[2..];
        if let (0xf9, [flags, _, _, index]) = (kind, &blocks(&mut rest)?[..]) {
            clear = Some(usize::from(*index)).filter(|_| flags & 1 == 1);
        }
    }
    let frame = rest.split_off(..10).filter(|frame| frame[0] == b',')?;
    let (width, height, own) = (u16_at(frame, 5)?, u16_at(frame, 7)?, palette(frame[9], &mut rest)?);
    shades = if own.is_empty() { shades } else { own };
    shades.resize(256, u8::MAX);
    clear.into_iter().for_each(|index| shades[index] = u8::MAX);
    let bits = *rest.split_off_first().filter(|bits| (2..=8).contains(*bits))?;
    let (packed, mut decoder) = (blocks(&mut rest)?, Decoder::new(BitOrder::Lsb, bits));
    let mut indexes = vec![0; Some(width * height).filter(|count| (1..=MOST_PIXELS).contains(count))?];
    let (mut read, mut written) = (0, 0);
    while written < indexes.len() {
        let step = decoder.decode_bytes(&packed[read..], &mut indexes[written..]);
        step.status.ok().filter(|_| step.consumed_in + step.consumed_out > 0)?;
        (read, written) = (read + step.consumed_in, written + step.consumed_out);
    }
    let passes: &[(usize, usize)] = if frame[9] & 0x40 == 0 { &[(0, 1)] } else { &[(0, 8), (4, 8), (2, 4), (1, 2)] };
    let mut picture = Grey::white(width, height);
    for (y, row) in passes.iter().flat_map(|&(first, step)| (first..height).step_by(step)).zip(indexes.chunks(width)) {
        picture.pixels[y * width..].iter_mut().zip(row).for_each(|(pixel, &index)| *pixel = shades[usize::from(index)]);
    }
    Some(picture)
}

/// Takes the table of colours that these flags announce, if they do.
fn palette(flags: u8, rest: &mut &[u8]) -> Option<Vec<u8>> {
    let colours: usize = if flags & 0x80 == 0 { 0 } else { 2 << (flags & 7) };
    Some(rest.split_off(..3 * colours)?.chunks_exact(3).map(brightness).collect())
}

/// Takes blocks that each start with their length, up to an empty one.
fn blocks(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let mut all = Vec::new();
    while let length @ 1.. = *rest.split_off_first()? {
        all.extend(rest.split_off(..usize::from(length))?);
    }
    Some(all)
}
