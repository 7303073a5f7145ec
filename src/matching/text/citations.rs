//! Recognises in-text citations.

/// Longer brackets hold an aside, not a citation.
const LONGEST_CITATION: usize = 200;

/// Whether `text` holds a citation: "(Lee, 2019)", "Lee (2019)", "(Lee 55)", "[12]", a raised note mark or a URL.
pub fn has_citation(text: &str) -> bool {
    text.match_indices(['(', '[']).any(|(at, _)| is_citation_at(text, at))
        || has_note_mark(text)
        || text.contains("http://")
        || text.contains("https://")
}

/// Whether the bracket at byte `at` opens a citation.
pub fn is_citation_at(text: &str, at: usize) -> bool {
    let (before, rest) = (&text[..at], &text[at + 1..]);
    let Some(end) = rest.bytes().take(LONGEST_CITATION).position(|byte| matches!(byte, b')' | b']')) else {
        return false;
    };
    (text[at..].starts_with('[') && is_numbered(&rest[..end])) || names_a_work(before, &rest[..end])
}

fn is_numbered(inner: &str) -> bool {
    let inner = inner.strip_prefix('^').unwrap_or(inner);
    inner.starts_with(|c: char| c.is_ascii_digit()) && inner.chars().all(|c| c.is_ascii_digit() || ",-– p.".contains(c))
}

fn names_a_work(before: &str, inner: &str) -> bool {
    let parts: Vec<&str> = inner.split([' ', ',', ';', ':', '\n', '\u{a0}']).filter(|part| !part.is_empty()).collect();
    let is_name = |word: &str| word.starts_with(char::is_uppercase) && word.len() > 1;
    let is_date = |part: &str| {
        let year = part.trim_end_matches(|c: char| c.is_ascii_lowercase()).parse::<u16>();
        part == "n.d." || year.is_ok_and(|year| (1500..2100).contains(&year))
    };
    let is_page = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_digit()) && part.chars().all(|c| c.is_ascii_digit() || "-–".contains(c))
    };
    let is_pointer = |word: &str| ["Figure", "Fig.", "Table", "Chapter", "Section", "Appendix", "See"].contains(&word);
    match parts.as_slice() {
        [first, ..] if first.to_lowercase().starts_with("ibid") => true,
        [only] if before.trim_end().ends_with(['"', '”', '’']) => is_name(only) || is_page(only),
        ["p." | "pp.", page] => is_page(page),
        [first, ..] if is_date(first) => {
            before.split_whitespace().next_back().is_some_and(|word| is_name(word) || word == "al.")
        }
        [first, .., last] if parts.len() <= 5 && is_name(first) && is_page(last) && !is_pointer(first) => true,
        _ => parts
            .iter()
            .position(|part| is_date(part))
            .is_some_and(|date| parts[..date].iter().any(|part| is_name(part))),
    }
}

/// A raised digit after punctuation; after a letter it is as likely a power.
fn has_note_mark(text: &str) -> bool {
    text.match_indices(['¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'])
        .any(|(at, _)| text[..at].ends_with(['.', ',', '"', '”', '’', '?', '!']))
}

#[cfg(test)]
mod tests {
    use super::has_citation;

    #[test]
    fn citations_are_told_from_asides() {
        for cited in [
            "as shown (Lee & Ito, 2019a, p. 4).",
            "Lee et al. (2019) say",
            "so (Lee 55).",
            "so [3, 4].",
            "so.²",
            "“so” (44)",
            "“so” (Lee)",
            "so (OECD 12)",
            "(WHO, n.d.)",
        ] {
            assert!(has_citation(cited), "{cited}");
        }
        for bare in
            ["it rose (by 20 percent)", "in the year (1999)", "(Figure 3)", "(about 1850 in Yorkshire)", "ten m² [sic]"]
        {
            assert!(!has_citation(bare), "{bare}");
        }
    }
}
