//! Seeded filler that reads as language and shares no phrase with any other seed's.

const GLUE: [&str; 16] =
    ["the", "of", "and", "with", "in", "a", "for", "to", "that", "from", "on", "was", "by", "their", "is", "at"];
const ONSETS: [&str; 20] =
    ["b", "c", "d", "f", "g", "h", "l", "m", "n", "p", "r", "s", "t", "v", "w", "br", "st", "tr", "cl", "sh"];
const VOWELS: [&str; 8] = ["a", "e", "i", "o", "u", "ea", "e", "a"];
const ENDINGS: [&str; 10] = ["n", "nt", "ck", "ld", "m", "rt", "sh", "th", "nd", "p"];

/// Real function words between made-up content words.
pub struct Prose(fastrand::Rng);

impl Prose {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    fn pick(&mut self, from: &[&'static str]) -> &'static str {
        from[self.0.usize(..from.len())]
    }

    pub fn word(&mut self) -> String {
        [&ONSETS[..], &VOWELS, &ONSETS, &VOWELS, &ENDINGS].map(|part| self.pick(part)).concat()
    }

    /// A sentence of exactly this many words.
    pub fn sentence_of(&mut self, words: usize) -> String {
        let glued = |place: usize| place.is_multiple_of(2) && place + 1 < words;
        let words: Vec<_> = (0..words).map(|i| if glued(i) { self.pick(&GLUE).into() } else { self.word() }).collect();
        let mut sentence = words.join(" ") + ".";
        sentence[..1].make_ascii_uppercase();
        sentence
    }

    /// A sentence of 14 to 22 words, which is enough to be found alone.
    pub fn sentence(&mut self) -> String {
        let words = self.0.usize(14..=22);
        self.sentence_of(words)
    }

    pub fn paragraph(&mut self, sentences: usize) -> String {
        (0..sentences).map(|_| self.sentence()).collect::<Vec<_>>().join(" ")
    }

    /// Paragraphs of five sentences, with about this many words in all.
    pub fn text(&mut self, words: usize) -> String {
        (0..words.div_ceil(90)).map(|_| self.paragraph(5)).collect::<Vec<_>>().join("\n\n")
    }
}

/// A translation of part of `corpus-samples/archive/1041/final.txt`, with no word or number in common.
pub const RUSSIAN: &str = "Деревья борются с жарой двумя способами. Взрослая крона задерживает большую часть солнечного \
    света, прежде чем он достигнет тротуара, а вода, испаряющаяся с листьев, забирает тепло из окружающего воздуха. \
    Тень важнее в полдень, но испарение продолжает работать, пока корни могут достичь влажной почвы. Одной посадки \
    недостаточно. Многие саженцы умирают в течение трёх лет, потому что их корни заперты в узких ямах, а советы \
    редко выделяют бюджет на полив во время засухи.";

/// A made-up work, to be listed in any style.
pub struct Work {
    pub author: String,
    pub year: u32,
    pub title: String,
}

impl Prose {
    /// In the order of the alphabet.
    pub fn works(&mut self, count: usize) -> Vec<Work> {
        let mut works = Vec::from_iter((0..count).map(|_| {
            let title = format!("The {} of {} in {} {}", self.word(), self.word(), self.word(), self.word());
            Work { author: self.sentence_of(1).replace('.', ""), year: self.0.u32(1970..2020), title }
        }));
        works.sort_by(|a, b| a.author.cmp(&b.author));
        works
    }

    /// Fresh prose that cites each work by author and year, the last first, and their list in APA style.
    pub fn paper(&mut self, works: &[Work]) -> String {
        let cite = |work: &Work| format!("{} ({}, {}).", self.sentence().replace('.', ""), work.author, work.year);
        let entry = |Work { author, year, title }: &Work| {
            format!("{author}, J. ({year}). {title}. Journal of Tides, 4(2), 11-29.")
        };
        let body = Vec::from_iter(works.iter().rev().map(cite)).join(" ");
        format!("{body}\n\nReferences\n\n{}", Vec::from_iter(works.iter().map(entry)).join("\n\n"))
    }
}
