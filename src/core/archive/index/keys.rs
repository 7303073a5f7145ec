//! The hashes that stand for a text in the index. Any change to them needs a new schema version.

use super::packed::Key;
use super::recipe::{FieldSpec, Layout};
use crate::matching::text::{Language, Term, Words, run_hashes};

/// The nearest English word is often not the translator's, so a foreign word stands as this many.
pub const CONCEPTS_A_WORD: usize = 2;

impl Key {
    fn new(hash: u64, field: &FieldSpec) -> Self {
        let bits = |shift: u32, count: u32| (hash >> shift) as u32 & ((1 << count) - 1);
        Self { bucket: bits(0, field.bucket_bits), check: bits(field.bucket_bits, field.check_bits) }
    }
}

fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 29)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 32)
}

impl Layout {
    /// The English roots that foreign and accented words stand for, unless a word is among the stems as that root.
    pub fn concept_keys(&self, words: &Words) -> Vec<u32> {
        let both = words.terms().iter().zip(words.bare_roots());
        let other =
            both.filter(|(term, stem)| term.content && (term.language != Language::ENGLISH || term.root != *stem));
        let roots = |(term, stem): (&Term, u32)| {
            term.concepts().take(CONCEPTS_A_WORD).map(|(root, _)| root).filter(move |&root| root != stem)
        };
        other.flat_map(roots).collect()
    }

    /// Each content word's pair with the content word `distance` before it, and the later word's place.
    pub fn pair_keys(&self, words: &Words, distance: usize) -> Vec<(usize, Key)> {
        let root = |term: &Term| match term.language {
            Language::ENGLISH => term.root,
            _ => term.concepts().next().map_or(term.root, |(root, _)| root),
        };
        let content = words.terms().iter().enumerate().filter(|(_, term)| term.content);
        let stems: Vec<(usize, u32)> = content.map(|(at, term)| (at, root(term))).collect();
        let pairs = stems.iter().zip(stems.iter().skip(distance)).map(|(&(_, a), &(at, b))| {
            (at, Key::new(mix(u64::from(a.min(b)) << 32 | u64::from(a.max(b))), &self.file.fields.pairs))
        });
        pairs.collect()
    }

    /// Winnowing: of each window of run hashes, the least, with the place of its first word.
    ///
    /// Two texts that share `guaranteed_run` words share a whole window, and so its least hash. Ties
    /// within a window have equal words but may differ in context, so all of them are kept.
    pub fn fingerprint_keys(&self, terms: &[Term]) -> Vec<(usize, Key)> {
        let length = self.recipe.shortest_run as usize;
        let spare = self.recipe.guaranteed_run as usize - length;
        let hashes: Vec<u64> = run_hashes(terms, length).collect();
        let mut chosen = vec![false; hashes.len()];
        for (start, window) in hashes.windows(spare + 1).enumerate() {
            let least = window.iter().copied().min();
            for (flag, &hash) in chosen[start..].iter_mut().zip(window) {
                *flag |= Some(hash) == least;
            }
        }
        // A guaranteed run reaches at least this far past one end of any shorter run within it.
        let reach = spare.div_ceil(2);
        let field = &self.file.fields.fingerprints;
        let context = |words: &[Term]| {
            mix(words.iter().fold(1, |hash, term| hash << 21 ^ hash ^ u64::from(term.word))) as u32
                & ((1 << field.context_bits) - 1)
        };
        let keys = (0..hashes.len()).filter(|&at| chosen[at]).map(|at| {
            let left = context(&terms[at.saturating_sub(reach)..at]);
            let right = context(&terms[at + length..terms.len().min(at + length + reach)]);
            let Key { bucket, check } = Key::new(mix(hashes[at]), field);
            (at, Key { bucket, check: (check << field.context_bits | left) << field.context_bits | right })
        });
        keys.collect()
    }

    /// Whether two fingerprints' checks are of one run, with the same words on at least one side.
    pub fn fingerprints_agree(&self, a: u32, b: u32) -> bool {
        let (bits, differing) = (self.file.fields.fingerprints.context_bits, a ^ b);
        differing >> (2 * bits) == 0 && (differing >> bits == 0 || differing & ((1 << bits) - 1) == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Recipe, SCHEMA_VERSION};
    use super::*;
    use crate::config::MatchSettings;
    use crate::matching::exhibits;
    use crate::matching::text::all_words;
    use crate::model::{ByteSpan, Extracted, Figure, Region, RegionKind};

    /// Three cells, a reference and a figure.
    fn scholarly() -> Extracted {
        let text =
            "12.5 318 7.25 Doe, J. (2019). Silt and the northern grain ports. Tides, 4(2), 1-9. doi:10.1000/xyz12";
        let region = |kind, start, end| Region { kind, span: ByteSpan::new(start, end) };
        let mut extracted = Extracted { text: text.into(), ..Default::default() };
        extracted.layout.regions.extend([(0, 4), (5, 8), (9, 13)].map(|(a, b)| region(RegionKind::TableCell, a, b)));
        extracted.layout.regions.push(region(RegionKind::References, 14, text.len()));
        let shades = (0..Figure::WIDTH * Figure::HEIGHT).map(|at| (at * at / 977) as u8).collect();
        extracted.figures.push(Figure { page: 0, size: (4, 3), shades });
        extracted
    }

    #[test]
    fn the_analysis_is_the_one_that_its_schema_version_names() {
        let mut text = all_words().collect::<Vec<_>>().join(" ");
        text +=
            " We cannot; it isn’t O'Neil's. Thе harb0ur ｉｓ ca\u{200b}lm, nai\u{308}ve exam-\nple, 3.14 雨が Ёлка x²";
        text += "\n\nDie Hafenbehörde ließ die nördliche Fahrrinne im Winter zweimal ausbaggern, weil der Schlick aus dem \
            Fluss die Zufahrt zu flach gemacht hatte.\n\nУправление порта дважды за зиму углубляло северный канал, потому \
            что речной ил сделал подход слишком мелким.\n\nโรงสีพลังน้ำที่ปากแม่น้ำ طـحنَت أن";
        let words = &Words::of(&Extracted { text, ..Default::default() });
        for version in [SCHEMA_VERSION - 1, SCHEMA_VERSION] {
            let layout = Layout::new(Recipe::new(version, &MatchSettings::default()).unwrap()).unwrap();
            let exhibits = exhibits::keys(&scholarly()).iter().fold(0u32, |all, key| all.rotate_left(5) ^ key);
            assert_eq!(layout.exhibits.map(|_| format!("{exhibits:08x}")), layout.file.analysis.exhibits_digest);
            let keys = [layout.pair_keys(words, 1), layout.fingerprint_keys(words.terms())].concat();
            let values = keys.iter().flat_map(|(_, key)| [key.bucket, key.check]);
            let bytes: Vec<u8> =
                values.chain(words.bare_roots()).chain(layout.concept_keys(words)).flat_map(u32::to_le_bytes).collect();
            assert_eq!(
                format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes)),
                layout.file.analysis.digest,
                "the analysis of schema {version} changed: keep it as it was, and add a file to index-schema/"
            );
        }
    }
}
