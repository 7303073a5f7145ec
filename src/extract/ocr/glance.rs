//! Tells whether a picture shows lines of print, in a small part of the time that OCR takes.

use kurbo::Rect;

use super::blots::{self, Blot};
use super::grey::Grey;

/// A whole page still shows its letters apart in this many pixels.
const ENOUGH_PIXELS: usize = 1_500_000;
/// A lower blot is a dot, or a letter that nobody could read.
const LOWEST_LETTER: u32 = 4;
/// A line has this many blots and letters at least.
const LINE_BLOTS: u32 = 6;
const LINE_LETTERS: usize = 12;
/// A chart's labels are shorter than a line of prose, and its title is shorter than a sentence.
const PROSE_LINE: usize = 30;
pub const SENTENCE: usize = 60;
/// So many letters are prose even in a narrow column.
const PARAGRAPH: usize = 160;
/// Fewer lines of capitals or digits are a heading, or the numbers along an axis.
const EVEN_LINES: usize = 4;
/// Paper, even in poor light, has this many hundredths of its pixels within a quarter of the range of shades.
const PAPER_SHARE: usize = 70;

#[derive(Clone, Default)]
pub struct Glance {
    pub lines: Vec<PrintLine>,
    /// The lines run up or down the picture.
    pub is_sideways: bool,
    /// Blots of the size of letters, in lines or not. Handwriting has many.
    pub blots: usize,
    /// The picture has no plain ground, as writing has.
    pub is_photograph: bool,
}

#[derive(Clone, Copy)]
pub struct PrintLine {
    /// In pixels of the picture.
    pub area: Rect,
    /// An estimate from the line's length, with spaces.
    pub letters: usize,
}

impl Glance {
    pub fn at(picture: &Grey) -> Self {
        let factor = (picture.pixels.len() / ENOUGH_PIXELS).isqrt().min(picture.width).min(picture.height).max(1);
        let shrunk = (factor > 1).then(|| picture.shrunk(factor));
        let picture = shrunk.as_ref().unwrap_or(picture);
        Self { is_photograph: !has_plain_ground(picture), ..Self::of(blots::find(picture), factor as f64) }
    }

    /// For the shapes of a drawing, in points.
    pub fn at_shapes(shapes: &[Rect]) -> Self {
        const PIXELS_PER_POINT: f64 = 3.0;
        let blot = |shape: &Rect| {
            let edges = [shape.x0, shape.y0, shape.x1, shape.y1];
            let [left, top, right, bottom] = edges.map(|edge| u32::from((edge * PIXELS_PER_POINT) as u16));
            Blot { left, top, right: right.max(left + 1), bottom: bottom.max(top + 1) }
        };
        Self::of(shapes.iter().map(blot).collect(), 1.0 / PIXELS_PER_POINT)
    }

    fn of(mut blots: Vec<Blot>, scale: f64) -> Self {
        blots.retain(|blot| blot.width().max(blot.height()) >= LOWEST_LETTER);
        let (level, upright) = (lines(blots.clone()), lines(blots.iter().map(|blot| blot.transposed()).collect()));
        let total = |lines: &[Chain]| lines.iter().map(Chain::letters).sum::<usize>();
        let is_sideways = total(&upright) > total(&level);
        let placed = |chain: &Chain| {
            let Blot { left, top, right, bottom } = if is_sideways { chain.area.transposed() } else { chain.area };
            let area = Rect::new(left.into(), top.into(), right.into(), bottom.into());
            PrintLine { area: area.scale_from_origin(scale), letters: chain.letters() }
        };
        let lines = if is_sideways { &upright } else { &level }.iter().map(placed).collect();
        Self { lines, is_sideways, blots: blots.len(), is_photograph: false }
    }

    /// True for a sentence or more, and false for a logo or a chart's labels.
    pub fn shows_prose(&self) -> bool {
        let lengths = self.lines.iter().map(|line| line.letters);
        lengths.filter(|letters| *letters >= PROSE_LINE).sum::<usize>() >= SENTENCE || self.shows_paragraph()
    }

    /// True for more in long lines than a chart's title and the name of its axis have.
    pub fn shows_sentences(&self) -> bool {
        self.lines.iter().map(|line| line.letters).filter(|letters| *letters >= PROSE_LINE).sum::<usize>()
            >= 2 * SENTENCE
    }

    /// True for a page of paper, or many marks on a plain ground. Handwriting forms no straight lines.
    pub fn may_be_writing(&self, is_page: bool) -> bool {
        !self.is_photograph && (is_page || self.blots >= PARAGRAPH)
    }

    pub fn shows_line(&self) -> bool {
        self.lines.iter().any(|line| line.letters >= PROSE_LINE)
    }

    pub fn shows_paragraph(&self) -> bool {
        self.lines.iter().map(|line| line.letters).sum::<usize>() >= PARAGRAPH
    }
}

fn has_plain_ground(picture: &Grey) -> bool {
    let mut shades = [0usize; 16];
    picture.pixels.iter().step_by(17).for_each(|pixel| shades[usize::from(pixel / 16)] += 1);
    let commonest = shades.windows(4).map(|band| band.iter().sum::<usize>()).max().unwrap_or(0);
    commonest * 100 >= shades.iter().sum::<usize>() * PAPER_SHARE
}

/// Blots of like height that follow each other closely from left to right.
struct Chain {
    area: Blot,
    last: Blot,
    count: u32,
    heights: u32,
    /// The blots whose foot or head is level with that of the one before.
    aligned: u32,
    /// The blots that differ from the one before, as letters do and windows or bricks do not.
    other_height: u32,
    other_width: u32,
}

impl Chain {
    fn height(&self) -> u32 {
        self.heights / self.count
    }

    /// A letter, with its share of the spaces, is about three quarters as wide as it is high.
    fn letters(&self) -> usize {
        (self.area.width() * 4 / (self.height() * 3)) as usize
    }

    fn add(&mut self, blot: Blot) {
        let (last, slack) = (self.last, (self.height() / 8).max(1));
        self.aligned += u32::from(blot.bottom.abs_diff(last.bottom).min(blot.top.abs_diff(last.top)) <= slack);
        self.other_height += u32::from(blot.height().abs_diff(last.height()) * 6 > self.height());
        self.other_width += u32::from(blot.width().abs_diff(last.width()) * 6 > self.height());
        (self.area, self.last) = (self.area.union(blot), blot);
        (self.count, self.heights) = (self.count + 1, self.heights + blot.height());
    }

    fn is_line(&self) -> bool {
        self.count >= LINE_BLOTS
            && self.letters() >= LINE_LETTERS
            && self.aligned * 10 >= self.count * 7
            && self.other_width * 5 >= self.count
    }

    fn is_even(&self) -> bool {
        self.other_height * 6 < self.count
    }
}

fn lines(mut blots: Vec<Blot>) -> Vec<Chain> {
    // In a coarse picture a whole word is one blot. Anything longer is a rule.
    blots.retain(|blot| blot.height() >= LOWEST_LETTER && blot.width() <= blot.height() * 8);
    blots.sort_unstable_by_key(|blot| blot.left);
    let mut chains: Vec<Chain> = Vec::new();
    // For each row of pixels, the chain that reached it last.
    let mut owners = vec![usize::MAX; blots.iter().map(|blot| blot.bottom as usize).max().unwrap_or(0)];
    for blot in blots {
        let owner = owners[blot.top.midpoint(blot.bottom) as usize];
        let near = chains.get_mut(owner).filter(|chain| blot.left <= chain.area.right + chain.height() * 2);
        let owner = match near {
            Some(chain) if blot.height() * 5 < chain.height() * 3 && chain.count > 1 => {
                chain.area.right = chain.area.right.max(blot.right);
                continue;
            }
            Some(chain) if blot.height().max(chain.height()) * 2 <= blot.height().min(chain.height()) * 5 => {
                chain.add(blot);
                owner
            }
            _ => {
                let (area, heights) = (blot, blot.height());
                chains.push(Chain { area, last: blot, count: 1, heights, aligned: 0, other_height: 0, other_width: 0 });
                chains.len() - 1
            }
        };
        owners[blot.top as usize..blot.bottom as usize].fill(owner);
    }
    chains.retain(Chain::is_line);
    if chains.iter().filter(|chain| chain.is_even()).count() < EVEN_LINES {
        chains.retain(|chain| !chain.is_even());
    }
    chains
}
