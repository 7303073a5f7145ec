//! JSON Lines: an object on each line, with `text`, and perhaps `url` and `title`.

use std::io;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Article, Content, Input, Record, bad, cut_off, read_through};
use crate::error::Result;

#[derive(Deserialize)]
struct Line {
    text: String,
    #[serde(default)]
    url: Value,
    #[serde(default)]
    title: Value,
}

pub fn next(input: &mut Input) -> io::Result<Option<Record>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        match read_through(input, b'\n', &mut line)? {
            0 => return Ok(None),
            read if read > line.len() => return Ok(Some(Record::TOO_LARGE)),
            _ => {}
        }
    }
    if !line.ends_with(b"\n") && serde_json::from_slice::<IgnoredAny>(&line).is_err_and(|cause| cause.is_eof()) {
        return Err(cut_off("its last line ends in the middle"));
    }
    Ok(Some(Record(Content::Line(line))))
}

pub fn article(line: &[u8]) -> Result<Article> {
    let Line { text, url, title } =
        serde_json::from_slice(line).map_err(|cause| bad(format!("it is no JSON object with a text ({cause})")))?;
    let string = |value: Value| value.as_str().unwrap_or_default().trim().to_owned();
    Ok(Article { title: string(title), url: string(url), date: None, text })
}
