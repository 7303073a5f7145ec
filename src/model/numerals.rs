//! Writes numbers for people, the same way in messages, reports and the console.

/// "12,345".
pub fn number(value: impl TryInto<u64>) -> String {
    let digits = value.try_into().unwrap_or(u64::MAX).to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// "1 word", "1,200 words", "2 copies".
pub fn count(value: impl TryInto<u64>, noun: &str) -> String {
    match (number(value), noun.strip_suffix('y')) {
        (one, _) if one == "1" => format!("1 {noun}"),
        (many, Some(stem)) => format!("{many} {stem}ies"),
        (many, None) => format!("{many} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::count;

    #[test]
    fn counts_are_grouped_and_agree_with_their_nouns() {
        assert_eq!(
            [count(1, "copy"), count(2, "copy"), count(1234567, "word")],
            ["1 copy", "2 copies", "1,234,567 words"]
        );
    }
}
