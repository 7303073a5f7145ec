//! Finds the marks that come along when a wiki's page is pasted: `[1]`, `[a]`, `[note 2]`, `[citation needed]`.
//!
//! They are raised on the page, and like any raised number of a note they should break no sentence.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{ByteSpan, Region, RegionKind};

static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let note = r"[0-9]{1,4}|[a-z]{1,2}|(?:note|Note|nb|n|N) [0-9]{1,3}";
    let notice = r"[a-z ]{4,24} needed|(?:by |according to )?(?:who|whom|when|where|which|why|how)\?|dead link|failed verification|edit";
    // A note's mark may be followed by the page that it cites, as in "[3]: 45–47", between hair spaces.
    let page = "(?::\u{200a}[0-9–]{1,9}\u{200a}?)?";
    Regex::new(&format!(r"(?:\[(?:{note}|{notice})\]{page})+")).expect("the pattern is valid")
});

/// A mark stands right after a word or its punctuation, and no word goes on after it as in "walk[s]".
pub fn find(text: &str) -> impl Iterator<Item = Region> {
    let is_mark = move |found: &regex::Match| {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        // Letters in brackets at a word's end are as often a quoter's change to that word.
        let is_ending = found.len() <= 4 && !found.as_str().contains(|c: char| c.is_ascii_digit());
        before.ends_with(|c: char| !c.is_whitespace() && !"([".contains(c))
            && !after.starts_with(|c: char| c.is_lowercase() || c == '(')
            && !(is_ending
                && ["[s]", "[es]", "[d]", "[ed]"].contains(&found.as_str())
                && before.ends_with(char::is_alphabetic))
    };
    // Most texts have no bracket, and need not wait for the pattern to be compiled.
    let marks = text.contains('[').then(|| MARKS.find_iter(text)).into_iter().flatten().filter(is_mark);
    marks.map(|found| Region { kind: RegionKind::PageFurniture, span: ByteSpan::new(found.start(), found.end()) })
}
