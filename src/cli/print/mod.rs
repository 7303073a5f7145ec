//! Writes results to standard output, and notices to standard error.

mod columns;
mod progress;
mod report;
mod reports;

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

pub use progress::Progress;
pub use reports::{ReportFlags, Reports};

use crate::api;
use crate::check::report::wording::{document_facts, document_name};
use crate::error::Error;

/// Standard output. All text for a person passes through `line`, which disarms it.
pub struct Printer {
    out: BufWriter<Stdout>,
    terminal: bool,
}

impl Printer {
    pub fn new() -> Self {
        Self { out: BufWriter::with_capacity(64 << 10, io::stdout()), terminal: io::stdout().is_terminal() }
    }

    pub fn line(&mut self, line: impl Display) -> io::Result<()> {
        writeln!(self.out, "{}", harmless(&line.to_string()))
    }

    pub fn json(&mut self, message: &impl serde::Serialize) -> io::Result<()> {
        message.serialize(&mut serde_json::Serializer::with_formatter(&mut self.out, HarmlessJson))?;
        self.out.write_all(b"\n")
    }

    /// A document's text: exactly as it is for a program, and line by line for a terminal.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        if !self.terminal {
            return self.out.write_all(text.as_bytes());
        }
        text.lines().try_for_each(|line| self.line(line.replace('\t', "    ")))
    }

    /// Shows what is ready to a person who watches. A pipe gets full buffers.
    pub fn pause(&mut self) -> io::Result<()> {
        if self.terminal { self.out.flush() } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Prints a command's one result, as JSON or as a line for a person.
    pub fn answer(json: bool, message: &impl serde::Serialize, plain: impl Display) -> io::Result<()> {
        let mut printer = Self::new();
        if json { printer.json(message) } else { printer.line(plain) }?;
        printer.finish()
    }
}

pub fn notice(line: impl Display) {
    let _ = io::stderr().write_all(format!("{}\n", harmless(&line.to_string())).as_bytes());
}

pub fn failure(error: &Error) {
    notice(format_args!("error: {error} [{}]", error.reason.code()));
}

/// Whether a character could steer a terminal, forge a line or reorder one.
fn is_harmful(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Writes those characters as escapes, which a program reads as the same text.
struct HarmlessJson;

impl serde_json::ser::Formatter for HarmlessJson {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        let mut written = 0;
        for (at, c) in text.char_indices().filter(|(_, c)| is_harmful(*c)) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
            written = at + c.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}

/// Spells the harmful characters out.
fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_harmful(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A document's name, with what the firm knows about it.
pub fn describe(document: &api::Document) -> String {
    let (name, facts) = (document_name(Some(document)), document_facts(Some(document)));
    if facts.is_empty() { name.to_owned() } else { format!("{name} ({})", facts.join(", ")) }
}
