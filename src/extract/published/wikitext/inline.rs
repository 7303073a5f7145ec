//! The last pass over a paragraph: emphasis, outside links, entities, switches such as `__NOTOC__`, and white space.

use super::GAP;

const SCHEMES: [&str; 5] = ["http://", "https://", "//", "ftp://", "mailto:"];
const LONGEST_NAME: usize = 32;

#[derive(Default)]
struct Paragraph {
    text: String,
    italic: bool,
    bold: bool,
    in_link: bool,
    /// Something was left out since the last word.
    after_gap: bool,
}

pub fn plain(source: &str) -> String {
    let (mut paragraph, mut rest) = (Paragraph::default(), source);
    paragraph.text.reserve(source.len());
    while let Some(first) = rest.chars().next() {
        let word = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        if word > 0 {
            paragraph.text += &rest[..word];
            (paragraph.after_gap, rest) = (false, &rest[word..]);
        } else if let Some(after) = paragraph.markup(first, rest) {
            rest = after;
        } else {
            paragraph.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    paragraph.text.truncate(paragraph.text.trim_end().len());
    paragraph.text
}

impl Paragraph {
    /// Takes the markup that `rest` starts with, if it starts with any, and returns what follows.
    fn markup<'s>(&mut self, first: char, rest: &'s str) -> Option<&'s str> {
        let after = &rest[first.len_utf8()..];
        match first {
            '\'' if after.starts_with('\'') => {
                let after = rest.trim_start_matches('\'');
                self.emphasis(rest.len() - after.len(), after);
                Some(after)
            }
            '[' if SCHEMES.iter().any(|scheme| after.starts_with(scheme)) => {
                self.in_link = true;
                Some(after.trim_start_matches(|c| c != ' ' && c != ']').trim_start())
            }
            ']' if self.in_link => {
                self.in_link = false;
                Some(after)
            }
            '&' => {
                let (name, after) = after.split_at(after.bytes().take(LONGEST_NAME).position(|byte| byte == b';')? + 1);
                entity(name)?.into_iter().filter_map(char::from_u32).filter(|&c| c != '\0').for_each(|c| self.push(c));
                Some(after)
            }
            '_' => {
                let name = after.strip_prefix('_')?;
                let letters = name.bytes().take_while(u8::is_ascii_uppercase).count();
                name[letters..].strip_prefix("__").filter(|_| letters > 0)
            }
            _ => None,
        }
    }

    /// Two apostrophes switch italics, three bold type and five both. Any further one is printed.
    fn emphasis(&mut self, marks: usize, after: &str) {
        let is_possessive = marks == 3 && self.italic && !self.bold && after.starts_with('s');
        let printed = if marks == 4 || is_possessive { 1 } else { marks.saturating_sub(5) };
        self.text.extend(std::iter::repeat_n('\'', printed));
        self.italic ^= marks - printed != 3;
        self.bold ^= marks - printed != 2;
    }

    /// Leaves no brackets or commas around what was left out, as around a name's pronunciation.
    fn push(&mut self, c: char) {
        match c {
            GAP => self.after_gap = true,
            _ if c == ' ' || c.is_control() => {
                if !self.text.is_empty() && !self.text.ends_with([' ', '(']) {
                    self.text.push(' ');
                }
            }
            ',' | ';' if self.after_gap && (self.text.is_empty() || self.text.ends_with('(')) => {}
            ')' | ',' | ';' | '.' if self.after_gap => {
                self.text.truncate(self.text.trim_end_matches([' ', ',', ';']).len());
                match self.text.strip_suffix('(').filter(|_| c == ')') {
                    Some(before) => self.text.truncate(before.trim_end().len()),
                    None => self.text.push(c),
                }
            }
            _ => {
                self.text.push(c);
                self.after_gap = false;
            }
        }
    }
}

/// The one or two code points of an entity, which is given without its "&" and with its ";".
fn entity(name: &str) -> Option<[u32; 2]> {
    let Some(number) = name.strip_prefix('#').and_then(|number| number.strip_suffix(';')) else {
        return web_atoms::NAMED_ENTITIES.get(name).map(|&(first, second)| [first, second]);
    };
    let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
    Some([u32::from_str_radix(digits, radix).ok()?, 0])
}
