//! Spells out contractions, so that "don't" and "do not" are the same words.

/// The two words that a contraction stands for. `head` and `tail` are folded, and stood around the apostrophe.
pub fn expand<'a>(head: &'a str, tail: &str) -> Option<(&'a str, &'static str)> {
    Some(match (head, tail) {
        ("can", "t") => ("can", "not"),
        ("won", "t") => ("will", "not"),
        ("shan", "t") => ("shall", "not"),
        (_, "t") => (head.strip_suffix('n').filter(|verb| verb.len() > 1 && *verb != "ai")?, "not"),
        ("let", "s") => ("let", "us"),
        ("it" | "he" | "she" | "that" | "there" | "here" | "what" | "who" | "where" | "how", "s") => (head, "is"),
        ("i", "m") => ("i", "am"),
        (_, "re") => (head, "are"),
        (_, "ve") => (head, "have"),
        (_, "ll") => (head, "will"),
        ("i" | "you" | "he" | "she" | "it" | "we" | "they" | "who", "d") => (head, "would"),
        _ => return None,
    })
}
