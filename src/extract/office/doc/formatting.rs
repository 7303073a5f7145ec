//! Resolves a Word 97 file's styles and property changes into looks and labels.

use super::binary::changes;
use crate::bytes::u16_at;
use crate::look::{LONGEST_STYLE_CHAIN, Look, Paint, kind_of_style};
use crate::model::RegionKind;

const DELETED: usize = 0x0800;
const VANISH: usize = 0x083c;
const HIGHLIGHT: usize = 0x2a0c;
const COLOUR_INDEX: usize = 0x2a42;
const CHARACTER_STYLE: usize = 0x4a30;
const SIZE: usize = 0x4a43;
const COLOUR: usize = 0x6870;
const PAGE_BREAK_BEFORE: usize = 0x2407;
const IN_TABLE: usize = 0x2416;
const ROW_END: usize = 0x2417;
const RAISING: usize = 0x2a48;
/// Of a paragraph and of its first line, in the newer and the older form.
const INDENT: [usize; 2] = [0x845e, 0x840f];
const FIRST_INDENT: [usize; 2] = [0x8460, 0x8411];
/// The properties of a row too large for their page, which are not followed.
const STORED_ELSEWHERE: [usize; 2] = [0x6646, 0x646b];
/// Of characters, paragraphs and cells, in the newer and the older form.
const SHADING: [usize; 8] = [0xca71, 0xc64d, 0xd612, 0xd616, 0xd60c, 0xd670, 0xd671, 0xd672];
const OLD_SHADING: [usize; 3] = [0x4866, 0x442d, 0xd609];
/// The index of white among Word's sixteen colours.
const WHITE: u8 = 8;

#[derive(Clone, Copy, Default)]
pub struct Formatting {
    pub look: Look,
    pub kind: Option<RegionKind>,
    pub is_deleted: bool,
    pub starts_page: bool,
    pub in_table: bool,
    pub ends_row: bool,
    pub is_hanging: bool,
}

pub struct Styles(Vec<Formatting>);

/// A style as the file has it.
#[derive(Default)]
struct Definition<'a> {
    base: usize,
    kind: Option<RegionKind>,
    lists: Vec<&'a [u8]>,
}

impl Styles {
    pub fn new(sheet: &[u8]) -> Self {
        let definitions = definitions(sheet).unwrap_or_default();
        let none = Self(Vec::new());
        let resolve = |definition| {
            let bases = std::iter::successors(Some(definition), |link: &&Definition| definitions.get(link.base));
            let chain: Vec<_> = bases.take(LONGEST_STYLE_CHAIN).collect();
            chain.into_iter().rev().fold(Formatting::default(), |base, link| {
                let changed = link.lists.iter().fold(base, |formatting, list| none.apply(list, formatting));
                Formatting { kind: link.kind.or(base.kind), ..changed }
            })
        };
        Self(definitions.iter().map(resolve).collect())
    }

    fn get(&self, number: Option<usize>) -> Formatting {
        number.and_then(|number| self.0.get(number)).copied().unwrap_or_default()
    }

    pub fn paragraph(&self, list: &[u8]) -> Formatting {
        self.apply(list.get(2..).unwrap_or_default(), self.get(u16_at(list, 0).or(Some(0))))
    }

    pub fn apply(&self, list: &[u8], mut formatting: Formatting) -> Formatting {
        for (code, operand) in changes(list) {
            let (look, first) = (&mut formatting.look, operand.first().copied().unwrap_or(0));
            // A toggle is off, on, as in the style (0x80) or the opposite (0x81).
            let toggled = |was: bool| (first & 1 == 1) != (first >= 0x80 && was);
            match code {
                DELETED => formatting.is_deleted = toggled(false),
                VANISH => look.marked = Some(toggled(look.marked == Some(true))),
                SIZE => look.points = u16_at(operand, 0).map(|half_points| half_points as f32 / 2.0),
                COLOUR => look.colour = Some(colour(operand).unwrap_or(Paint::Unknown)),
                COLOUR_INDEX => look.colour = Some(if first == WHITE { Paint::WHITE } else { Paint::Unknown }),
                HIGHLIGHT if first != 0 && first != WHITE => look.background = Some(Paint::Unknown),
                CHARACTER_STYLE => *look = self.get(u16_at(operand, 0)).look.over(*look),
                PAGE_BREAK_BEFORE => formatting.starts_page = first != 0,
                IN_TABLE => formatting.in_table = first != 0,
                ROW_END => formatting.ends_row = first != 0,
                RAISING => look.raised = Some(first == 1),
                _ if INDENT.contains(&code) => {
                    look.indent = u16_at(operand, 0).map(|twips| f32::from(twips as i16) / 20.0)
                }
                _ if FIRST_INDENT.contains(&code) => {
                    formatting.is_hanging = u16_at(operand, 0).is_some_and(|twips| (twips as i16) < 0)
                }
                _ if is_shaded(code, operand) => look.background = Some(Paint::Unknown),
                _ => {}
            }
        }
        formatting
    }
}

/// Nothing for the automatic colour.
fn colour(bytes: &[u8]) -> Option<Paint> {
    let &[red, green, blue, automatic] = bytes.first_chunk()?;
    (automatic == 0).then_some(Paint::Rgb([red, green, blue]))
}

fn is_shaded(code: usize, operand: &[u8]) -> bool {
    let is_patterned = |pattern: Option<usize>| !matches!(pattern, Some(0 | 0xffff));
    let is_dark =
        |shade: &[u8]| colour(&shade[4..]).is_some_and(|c| c != Paint::WHITE) || is_patterned(u16_at(shade, 8));
    let is_old_dark = |shade: usize| shade != 0xffff && ![0, usize::from(WHITE)].contains(&(shade >> 5));
    STORED_ELSEWHERE.contains(&code)
        || SHADING.contains(&code) && operand.chunks_exact(10).any(is_dark)
        || OLD_SHADING.contains(&code) && operand.chunks_exact(2).filter_map(|shade| u16_at(shade, 0)).any(is_old_dark)
}

fn definitions(sheet: &[u8]) -> Option<Vec<Definition<'_>>> {
    let (count, fixed_bytes) = (u16_at(sheet, 2)?, u16_at(sheet, 4)?);
    let (mut rest, mut definitions) = (sheet.get(2 + u16_at(sheet, 0)?..)?, Vec::new());
    while let Some(style) = counted(&mut rest).filter(|_| definitions.len() < count) {
        definitions
            .push(definition(style, fixed_bytes).unwrap_or(Definition { base: usize::MAX, ..Default::default() }));
    }
    Some(definitions)
}

fn definition(style: &[u8], fixed_bytes: usize) -> Option<Definition<'_>> {
    const PARAGRAPH: usize = 1;
    const CHARACTER: usize = 2;
    let (class, base) = u16_at(style, 2).map(|word| (word & 0xf, word >> 4))?;
    let name_bytes = u16_at(style, fixed_bytes)? * 2;
    let name = encoding_rs::UTF_16LE.decode(style.get(fixed_bytes + 2..)?.get(..name_bytes)?).0;
    let mut rest = style.get(fixed_bytes + name_bytes + 4..)?;
    let lists = match class {
        PARAGRAPH => vec![counted(&mut rest)?.get(2..).unwrap_or_default(), counted(&mut rest).unwrap_or_default()],
        CHARACTER => vec![counted(&mut rest)?],
        _ => Vec::new(),
    };
    Some(Definition { base, kind: kind_of_style(&name), lists })
}

/// Takes a block that starts with its length and is padded to an even one.
fn counted<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u16_at(rest, 0)?;
    let block = rest.get(2..2 + length)?;
    *rest = rest.get(2 + length.next_multiple_of(2)..).unwrap_or_default();
    Some(block)
}
