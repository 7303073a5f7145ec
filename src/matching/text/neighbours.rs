//! The built-in tables of which words stand for which in a rewrite or a translation.
//!
//! `tools/lexicon/neighbours.py` writes them and describes their layout. They are read in place, so a language
//! costs nothing until it is met.

use std::sync::LazyLock;

use rust_stemmers::Algorithm;
use whatlang::Lang;

static ENGLISH: LazyLock<Table> =
    LazyLock::new(|| Table::read(Lang::Eng, Algorithm::English, include_bytes!("../tables/english.bin")));
static OTHERS: LazyLock<Vec<Table>> = LazyLock::new(|| {
    [corpusd_tables_1::LANGUAGES, corpusd_tables_2::LANGUAGES].into_iter().flat_map(read_all).collect()
});

/// Which table a word belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Language(u8);

impl Language {
    pub const ENGLISH: Self = Self(0);
    /// Any language without a table.
    pub const OTHER: Self = Self(u8::MAX);

    /// Nothing for a language without a table.
    pub fn of(lang: Lang) -> Option<Self> {
        match lang {
            Lang::Eng => Some(Self::ENGLISH),
            _ => OTHERS.iter().position(|table| table.lang == lang).map(|at| Self(at as u8 + 1)),
        }
    }

    pub fn table(self) -> Option<&'static Table> {
        match self {
            Self::ENGLISH => Some(&ENGLISH),
            Self::OTHER => None,
            Self(number) => OTHERS.get(usize::from(number - 1)),
        }
    }

    /// Whether one is English and the other has a table.
    pub fn translates(self, other: Self) -> bool {
        self != other && self.neighbours_in(other).is_some()
    }

    /// The neighbours that this language's words have in the table of `other`.
    pub fn neighbours_in(self, other: Self) -> Option<List> {
        match (self, other) {
            _ if self == other => self.table().map(|table| table.within),
            (_, Self::ENGLISH) => self.table().map(|table| table.to_english),
            (Self::ENGLISH, _) => other.table().map(|table| table.from_english),
            _ => None,
        }
    }
}

/// A root's place in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row(pub(crate) u16);

impl Row {
    /// Stands for a root that the table lacks. It has no neighbours.
    pub const NONE: Self = Self(u16::MAX);
}

pub struct Table {
    pub lang: Lang,
    pub stemmer: Algorithm,
    roots: &'static [[u8; 4]],
    rarities: &'static [u8],
    within: List,
    to_english: List,
    from_english: List,
}

/// For each row, its neighbours' rows, nearest first.
#[derive(Clone, Copy)]
pub struct List {
    starts: &'static [[u8; 4]],
    rows: &'static [[u8; 2]],
}

/// Takes `count` items from the front of `bytes`.
fn take<const WIDTH: usize>(bytes: &mut &'static [u8], count: usize) -> &'static [[u8; WIDTH]] {
    bytes.split_off(..count * WIDTH).unwrap_or_default().as_chunks().0
}

fn number(bytes: Option<&[u8; 4]>) -> usize {
    bytes.map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
}

impl List {
    fn read(bytes: &mut &'static [u8]) -> Self {
        let rows = number(take(bytes, 1).first());
        let starts = take(bytes, rows + 1);
        Self { starts, rows: take(bytes, number(starts.last())) }
    }

    #[inline]
    pub fn of(self, row: Row) -> impl DoubleEndedIterator<Item = Row> + ExactSizeIterator + Clone {
        let at = usize::from(row.0);
        let rows = self.rows.get(number(self.starts.get(at))..number(self.starts.get(at + 1)));
        rows.unwrap_or_default().iter().map(|bytes| Row(u16::from_le_bytes(*bytes)))
    }
}

impl Table {
    pub fn english() -> &'static Self {
        &ENGLISH
    }

    fn read(lang: Lang, stemmer: Algorithm, mut bytes: &'static [u8]) -> Self {
        let count = number(take(&mut bytes, 1).first());
        let (roots, rarities) = (take(&mut bytes, count), take::<1>(&mut bytes, count).as_flattened());
        let [within, to_english, from_english] = std::array::from_fn(|_| List::read(&mut bytes));
        Self { lang, stemmer, roots, rarities, within, to_english, from_english }
    }

    pub fn row(&self, root: u32) -> Row {
        let found = self.roots.binary_search_by_key(&root, |bytes| u32::from_le_bytes(*bytes));
        found.map_or(Row::NONE, |at| Row(at as u16))
    }

    #[inline]
    pub fn root(&self, row: Row) -> u32 {
        number(self.roots.get(usize::from(row.0))) as u32
    }

    /// -10 ln(p), where p is the share of running words that have the root.
    #[inline]
    pub fn rarity(&self, row: Row) -> u8 {
        self.rarities.get(usize::from(row.0)).copied().unwrap_or(u8::MAX)
    }
}

fn read_all(bytes: &'static [u8]) -> Vec<Table> {
    let (contents, mut rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    let tables = str::from_utf8(contents).unwrap_or_default().split(',').map_while(|entry| {
        let mut fields = entry.split_whitespace();
        let (lang, stemmer) = (Lang::from_code(fields.next()?)?, serde_json::from_value(fields.next()?.into()).ok()?);
        Some(Table::read(lang, stemmer, rest.split_off(..fields.next()?.parse().ok()?)?))
    });
    tables.collect()
}
