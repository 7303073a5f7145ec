//! Reads LaTeX as it would be printed: without its preamble, comments and commands.

mod commands;
mod source;

use std::mem;

use foldhash::HashMap;
use source::Source;
use unicode_normalization::UnicodeNormalization;

use super::builder::Builder;
use super::builder::Link;
use super::{encoding, refusal};
use crate::error::Result;
use crate::model::RegionKind;

/// Real arguments and macros nest a few deep, and a macro may call itself.
const DEEPEST: usize = 32;
/// Macros may expand to this many bytes in all.
const EXPANDED_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Printer<'a> {
    out: Builder,
    notes: Vec<Builder>,
    /// The writer's own commands, which may hold prose.
    macros: HashMap<&'a str, &'a str>,
    /// Where each open environment began.
    open: Vec<usize>,
    /// The number that each cited key is printed as.
    cited: HashMap<&'a str, usize>,
    title: &'a str,
    author: &'a str,
    /// What the preamble gives for the first page.
    front: Vec<&'a str>,
    links: Vec<Link>,
    depth: usize,
    expanded: usize,
    is_cut: bool,
    in_document: bool,
}

pub fn read(bytes: &[u8]) -> Result<Builder> {
    let text = encoding::decode(bytes)?;
    let mut printer = Printer::default();
    printer.print(&text);
    let (title, author) = (printer.aside(printer.title), printer.aside(printer.author));
    let Printer { mut out, notes, is_cut, links, .. } = printer;
    out.links = links;
    notes.into_iter().for_each(|note| out.append(note, Some(RegionKind::Note)));
    if is_cut {
        out.part_not_read("the text of some commands", &refusal::corrupt("they nest or repeat without end"));
    }
    (out.properties.title, out.properties.author) = (title.text().to_owned(), author.text().to_owned());
    Ok(out)
}

impl<'a> Printer<'a> {
    fn print(&mut self, text: &'a str) {
        if self.depth >= DEEPEST {
            self.is_cut = true;
            return;
        }
        self.depth += 1;
        let mut source = Source(text);
        while !source.0.is_empty() {
            let plain = source.take_while(|c| !c.is_whitespace() && !"\\%{}$~&^_#".contains(c));
            let quoted = plain.replace("``", "“").replace("''", "”").replace('`', "‘");
            self.out.write(&quoted.replace("---", "—").replace("--", "–"), None);
            match source.take_while(char::is_whitespace) {
                "" => self.special(&mut source),
                space if space.matches('\n').count() > 1 => self.out.end_paragraph(None),
                _ => self.out.space(),
            }
        }
        self.depth -= 1;
    }

    fn special(&mut self, source: &mut Source<'a>) {
        match source.take(1) {
            "\\" => self.command(source.command(), source),
            "%" => {
                source.until("\n");
                source.take_while(|c| matches!(c, ' ' | '\t' | '\r'));
                if source.0.starts_with('\n') {
                    self.out.end_paragraph(None);
                }
            }
            "#" => _ = source.take_while(|c| c.is_ascii_digit()),
            "&" => self.out.write("\t", None),
            "~" | "^" | "_" => self.out.space(),
            "}" if source.0.starts_with('{') => self.out.space(),
            _ => {}
        }
    }

    fn aside(&mut self, text: &'a str) -> Builder {
        let body = mem::take(&mut self.out);
        self.print(text);
        mem::replace(&mut self.out, body)
    }

    fn command(&mut self, name: &'a str, source: &mut Source<'a>) {
        match name {
            "begin" => self.begin(source),
            "end" => self.end(source),
            "newcommand" | "renewcommand" | "providecommand" | "def" => {
                let defined = source.group().unwrap_or_else(|| {
                    source.take(1);
                    source.command()
                });
                source.take_while(|c| c == '#' || c.is_ascii_digit());
                self.macros.insert(defined.trim_start_matches('\\'), source.group().unwrap_or_default());
            }
            "title" => self.title = source.group().unwrap_or_default(),
            "author" => self.author = source.group().unwrap_or_default(),
            "abstract" | "acknowledgements" | "dedication" if !self.in_document => self.front.extend(source.group()),
            "input" | "include" | "subfile" | "includepdf" | "verbatiminput" | "lstinputlisting" => {
                let path = source.group().unwrap_or_else(|| {
                    source.take_while(char::is_whitespace);
                    source.take_while(|c| !c.is_whitespace() && c != '\\')
                });
                self.links.push(Link::Text(path.to_owned()));
            }
            "import" | "subimport" | "inputminted" => {
                source.group();
                self.links.extend(source.group().map(|path| Link::Text(path.to_owned())));
            }
            "includegraphics" => self.links.extend(source.group().map(|path| Link::Picture(path.to_owned()))),
            "maketitle" if self.depth == 1 => self.heading(self.title),
            "footnote" | "endnote" => {
                let note = self.aside(source.group().unwrap_or_default());
                self.out.point_to_note(note.text());
                self.notes.push(note);
            }
            "enquote" => {
                self.out.write("“", None);
                self.print(source.group().unwrap_or_default());
                self.out.write("”", None);
            }
            "url" => self.out.write(source.until("}").trim_start_matches('{'), None),
            "verb" => {
                let delimiter = source.take(1);
                self.out.write(source.until(delimiter), None);
            }
            "\\" | "newline" => {
                source.options();
                self.out.line();
            }
            "par" | "item" | "caption" => self.out.end_paragraph(None),
            "bibitem" => {
                source.group();
                self.out.end_paragraph(Some(RegionKind::References));
            }
            "newpage" | "clearpage" => {
                self.out.end_paragraph(None);
                self.out.page_break();
            }
            _ if commands::is_heading(name) => self.heading(source.group().unwrap_or_default()),
            _ if name != "nocite" && !self.macros.contains_key(name) && name.to_ascii_lowercase().contains("cite") => {
                self.cite(source)
            }
            _ => self.other(name, source),
        }
    }

    fn other(&mut self, name: &'a str, source: &mut Source<'a>) {
        if let Some(&body) = self.macros.get(name) {
            self.expanded += body.len() + 1;
            self.is_cut |= self.expanded > EXPANDED_BYTES;
            if !self.is_cut {
                self.print(body);
            }
        } else if let Some(accent) = commands::accent(name) {
            let letter = source.group().unwrap_or_else(|| {
                source.take_while(|c| c == ' ' || c == '\\');
                source.take(1)
            });
            let accented = letter.trim_start_matches('\\').chars().chain([accent]).nfc();
            self.out.write(&accented.collect::<String>(), None);
        } else if let Some(symbol) = commands::symbol(name) {
            self.out.write(symbol, None);
        } else if name.starts_with(char::is_alphabetic) {
            source.options();
            (0..commands::settings(name)).for_each(|_| _ = source.group());
        }
    }

    fn heading(&mut self, text: &'a str) {
        self.out.end_paragraph(None);
        self.print(text);
        self.out.end_paragraph(Some(RegionKind::Heading));
    }

    /// A citation is printed as a number, which breaks no passage.
    fn cite(&mut self, source: &mut Source<'a>) {
        let next = self.cited.len() + 1;
        let number = *self.cited.entry(source.group().unwrap_or_default()).or_insert(next);
        let start = self.out.mark();
        self.out.write(&format!("[{number}]"), None);
        self.out.label(RegionKind::PageFurniture, start);
        self.out.label(RegionKind::NoteMark, start);
    }

    fn begin(&mut self, source: &mut Source<'a>) {
        let name = source.group().unwrap_or_default();
        source.options();
        (0..commands::settings(name)).for_each(|_| _ = source.group());
        self.out.end_paragraph(None);
        match name {
            "document" if !mem::replace(&mut self.in_document, true) => {
                (self.out, self.notes, self.open, self.links) = Default::default();
                for text in mem::take(&mut self.front) {
                    self.print(text);
                    self.out.end_paragraph(None);
                }
            }
            "comment" => _ = source.until("\\end{comment}"),
            "verbatim" | "lstlisting" | "minted" => {
                self.out.append(Builder::unchanged(source.until(&format!("\\end{{{name}}}")).to_owned()), None);
            }
            _ => self.open.push(self.out.mark()),
        }
    }

    fn end(&mut self, source: &mut Source<'a>) {
        match (source.group().unwrap_or_default(), self.open.pop()) {
            ("quote" | "quotation" | "displayquote", Some(start)) => self.out.label(RegionKind::Quotation, start),
            ("thebibliography", _) => self.out.end_paragraph(Some(RegionKind::References)),
            _ => {}
        }
        self.out.end_paragraph(None);
    }
}
