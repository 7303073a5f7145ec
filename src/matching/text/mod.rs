//! Turns an extracted text into words and sentences, each mapped back to its place in that text.

mod abbreviations;
mod analysed;
mod chars;
mod citations;
mod code_points;
mod contractions;
mod cosine;
mod disguises;
mod fold;
mod foreign;
mod language;
mod lexicon;
mod meaning;
mod neighbours;
mod quotations;
mod reading;
mod sentences;
mod shingles;
mod term;
mod unspaced;
mod visible;
mod vocabulary;
mod words;

pub use analysed::Analysed;
pub use chars::is_optional;
pub use citations::has_citation;
pub use code_points::CodePoints;
pub use cosine::cosine;
pub use fold::fold;
pub use language::{is_english, is_language};
pub use lexicon::Sense;
#[cfg(test)]
pub use lexicon::all_words;
pub use meaning::sentence_similarity;
pub use neighbours::{Language, Row};
pub use shingles::{jaccard, run_hashes, shingles};
pub use term::{Term, same_words};
pub use unspaced::is_unspaced;
pub use vocabulary::Vocabulary;
pub use whatlang::Lang;
pub use words::Words;
