//! Tells when two pictures are one, after rescaling, compression or a change of format.
//!
//! A perceptual hash finds the pictures worth comparing. Two charts from one program share most of it, so only the
//! thumbnails decide: twins differ nowhere, and two charts differ wherever their data do.

use std::f64::consts::PI;

use super::key;
use crate::model::Figure;

const WIDTH: usize = Figure::WIDTH;
const HEIGHT: usize = Figure::HEIGHT;
/// The hash has this many bands of that many bits. Twins share several whole bands.
pub const BANDS: usize = 24;
const BAND_BITS: usize = 20;
/// The hash is taken of squares of this many shades a side.
const COARSE: usize = 4;
/// A picture with fewer edges of this height is a blank, a gradient or a rule, which tells of nothing.
const FEWEST_EDGES: usize = 100;
const EDGE_SHADES: u8 = 8;
/// Twins differ by at most this many shades, in the mean around any one place. Rescaling moves it by about 8, and
/// other data in a chart by 30 or more.
const TWIN_SHADES: i32 = 20;
/// The weights of that mean, across and down. A sharper one would see where rescaling has moved an edge.
const BLUR: [i32; 5] = [1, 4, 6, 4, 1];

/// The figure for a picture in shades of grey, row by row, unless it shows nothing.
pub fn of_picture(width: usize, height: usize, pixels: &[u8]) -> Option<Figure> {
    if width == 0 || height == 0 || pixels.len() != width * height {
        return None;
    }
    let (mut shades, mut sums) = (Vec::with_capacity(WIDTH * HEIGHT), vec![0u64; width]);
    for y in 0..HEIGHT {
        sums.fill(0);
        for (row, share) in shares(y, HEIGHT, height) {
            let row = &pixels[row * width..][..width];
            sums.iter_mut().zip(row).for_each(|(sum, &pixel)| *sum += u64::from(u16::from(pixel) * share));
        }
        let sum = |x| shares(x, WIDTH, width).map(|(column, share)| sums[column] * u64::from(share)).sum::<u64>();
        shades.extend((0..WIDTH).map(|x| (sum(x) / pixels.len() as u64) as u8));
    }
    let is_edge = |at: &usize| [1, WIDTH].iter().any(|step| shades[*at].abs_diff(shades[at - step]) >= EDGE_SHADES);
    let has_edges = (WIDTH..shades.len()).filter(|at| at % WIDTH > 0).filter(is_edge).nth(FEWEST_EDGES).is_some();
    has_edges.then_some(Figure { page: 0, size: (width as u32, height as u32), shades })
}

/// The pixels under one of `cells` equal parts of a side, each with how many of its own `cells` parts lie under it.
fn shares(cell: usize, cells: usize, pixels: usize) -> impl Iterator<Item = (usize, u16)> {
    let (start, end) = (cell * pixels, (cell + 1) * pixels);
    (start / cells..end.div_ceil(cells)).map(move |at| (at, (end.min((at + 1) * cells) - start.max(at * cells)) as u16))
}

/// The signs of the picture's cosine waves, in bands. Waves along one side only are left out, as the axes of a chart.
pub fn keys(figure: &Figure) -> [u32; BANDS] {
    let mut coarse = [[0i64; WIDTH / COARSE]; HEIGHT / COARSE];
    for (at, &shade) in figure.shades.iter().take(WIDTH * HEIGHT).enumerate() {
        coarse[at / WIDTH / COARSE][at % WIDTH / COARSE] += i64::from(shade);
    }
    let (across, down) = (waves::<{ WIDTH / COARSE }>(BANDS), waves::<{ HEIGHT / COARSE }>(BAND_BITS));
    let dot = |a: &[i64], b: &[i64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<i64>();
    let columns = across.iter().map(|wave| coarse.map(|row| dot(&row, wave)));
    let strengths = Vec::from_iter(columns.map(|column| Vec::from_iter(down.iter().map(|wave| dot(&column, wave)))));
    // A symmetrical picture lacks half of its waves, whose signs would be noise.
    let least = strengths.iter().flatten().map(|strength| strength.abs()).sum::<i64>() / (8 * BANDS * BAND_BITS) as i64;
    std::array::from_fn(|band| {
        let is_set = |bit: usize| strengths[(band + 7 * bit) % BANDS][bit] > least;
        let bits = (0..BAND_BITS).fold(band as u32, |bits, bit| bits << 1 | u32::from(is_set(bit)));
        key("figure", [bits.to_le_bytes()])
    })
}

/// In whole numbers, so that every machine gives the same keys.
fn waves<const LENGTH: usize>(count: usize) -> Vec<[i64; LENGTH]> {
    let height = |wave: usize, at: usize| (PI * wave as f64 * (at as f64 + 0.5) / LENGTH as f64).cos();
    (1..=count).map(|wave| std::array::from_fn(|at| (256.0 * height(wave, at)).round() as i64)).collect()
}

pub fn are_twins(a: &Figure, b: &Figure) -> bool {
    let apart = Vec::from_iter(a.shades.iter().zip(&b.shades).map(|(&a, &b)| i32::from(a) - i32::from(b)));
    if apart.len() != WIDTH * HEIGHT {
        return false;
    }
    let blurred = |values: &[i32], at: usize, step: usize| -> i32 {
        BLUR.iter().zip(values[at..].iter().step_by(step)).map(|(weight, value)| weight * value).sum()
    };
    let across = Vec::from_iter((0..apart.len()).map(|at| blurred(&apart, at, 1)));
    let most = TWIN_SHADES * BLUR.iter().sum::<i32>().pow(2);
    let mut places = (0..=HEIGHT - BLUR.len()).flat_map(|y| (0..=WIDTH - BLUR.len()).map(move |x| y * WIDTH + x));
    places.all(|at| blurred(&across, at, WIDTH).abs() <= most)
}
