//! The numbers in a table's cells, however they are written.

use super::key;
use crate::model::{Extracted, RegionKind};

/// Three numbers in a row single a table out if they have this many significant digits together.
const TELLING_DIGITS: usize = 7;
const LONGEST_NUMBER: usize = 40;

/// "1,250.50", "1250.5" and a workbook's 1250.4999999 are one number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f32);

impl Number {
    /// Digits with stops and commas between them. A comma before three digits parts thousands, unless a nought leads.
    pub fn read(written: &str) -> Option<Self> {
        if written.len() > LONGEST_NUMBER || !written.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte))
        {
            return None;
        }
        let is_decimal_comma = written.rsplit_once(',').is_some_and(|(whole, rest)| {
            !rest.contains('.') && (rest.len() != 3 || whole == "0" || whole.contains('.'))
        });
        let plain =
            if is_decimal_comma { written.replace('.', "").replace(',', ".") } else { written.replace(',', "") };
        plain.parse().ok().filter(|number: &f32| number.is_finite()).map(Self)
    }

    /// Without the noughts at either end.
    pub fn digits(self) -> usize {
        self.0.to_string().replace('.', "").trim_matches('0').len().max(1)
    }
}

/// A key for each run of three cells that hold telling numbers, sorted.
pub fn keys(extracted: &Extracted) -> Vec<u32> {
    let cells = extracted.layout.regions.iter().filter(|region| region.kind == RegionKind::TableCell);
    let bare = |text| str::trim_matches(text, |c: char| !c.is_alphanumeric() && c != '.');
    let numbers: Vec<Number> = cells.filter_map(|cell| Number::read(bare(cell.span.of(&extracted.text)))).collect();
    let digits: Vec<usize> = numbers.iter().map(|number| number.digits()).collect();
    let telling = numbers.windows(3).zip(digits.windows(3)).filter(|(run, digits)| {
        digits.iter().sum::<usize>() >= TELLING_DIGITS && run[1].0 - run[0].0 != run[2].0 - run[1].0
    });
    let mut keys: Vec<u32> =
        telling.map(|(run, _)| key("cells", run.iter().map(|number| number.0.to_le_bytes()))).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn a_number_is_the_same_however_it_is_written() {
        for written in ["1,250.50", "1250.5", "1.250,5", "1250,50", "1250.49999999999"] {
            assert_eq!(Number::read(written), Some(Number(1250.5)), "{written}");
        }
        assert_eq!(
            [Number::read("0,125"), Number::read("1.2.3"), Number::read("inf")],
            [Some(Number(0.125)), None, None]
        );
    }
}
