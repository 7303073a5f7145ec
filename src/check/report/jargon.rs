//! Takes out of a message what only an operator can use: commands, settings' names and a parser's own words.

use std::sync::LazyLock;

use regex::Regex;

const COMMAND_OR_SETTING: &str =
    r"(?:`[^`]*`|\b(?:limits|jobs|server|web|watch|schedule)\.(?:\w+_\w+|workers|provider)\b)";

static REWRITES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let rewrites = [
        (r"(?s)(damaged or cut off) \(.*\);".to_owned(), "$1;"),
        (format!(r",? or (?:with|raise) {COMMAND_OR_SETTING}"), ""),
        (format!(r"[;.] [^;.]*{COMMAND_OR_SETTING}[^;]*$"), "; ask your operator"),
    ];
    rewrites.into_iter().filter_map(|(pattern, with)| Some((Regex::new(&pattern).ok()?, with))).collect()
});

pub fn without_jargon(message: &str) -> String {
    REWRITES.iter().fold(message.to_owned(), |text, (pattern, with)| pattern.replace_all(&text, *with).into_owned())
}

#[cfg(test)]
mod tests {
    use super::without_jargon;

    #[test]
    fn the_cause_and_the_readers_own_next_step_stay() {
        let cases = [
            (
                "it is damaged or cut off (Could not find EOCD); send it again",
                "it is damaged or cut off; send it again",
            ),
            ("the queue is full; try again later, or raise jobs.max_queued", "the queue is full; try again later"),
            ("3 files match nothing; `corpusd failed` lists them", "3 files match nothing; ask your operator"),
            ("it failed; send web.pdf again", "it failed; send web.pdf again"),
        ];
        for (message, plain) in cases {
            assert_eq!(without_jargon(message), plain);
        }
    }
}
