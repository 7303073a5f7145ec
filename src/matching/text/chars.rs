//! Sorts characters by the part that they play in a word.

use unicode_normalization::char::is_combining_mark;

pub const SOFT_HYPHEN: char = '\u{ad}';

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Letter,
    /// A word by itself, in a script that is written without spaces.
    Ideograph,
    /// An accent, which belongs to the letter before it.
    Mark,
    /// Takes no room, so it does not end a word.
    Invisible,
    Apostrophe,
    Separator,
}

pub fn role(c: char) -> Role {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' => Role::Letter,
        // U+0019 and U+0092 are what a bad conversion leaves of U+2019.
        '\'' | '`' | '´' | '‘' | '’' | '‛' | 'ʼ' | 'ʹ' | '′' | '＇' | '\u{19}' | '\u{92}' => {
            Role::Apostrophe
        }
        '\0'..='\u{8}' | '\u{e}'..='\u{12}' | '\u{15}'..='\u{17}' | '\u{1a}' | '\u{1b}' | '\u{7f}' => Role::Invisible,
        _ if c.is_ascii() => Role::Separator,
        // Dashes and quotation marks come first only because they are common.
        '\u{2010}'..='\u{2027}' => Role::Separator,
        SOFT_HYPHEN
        | '\u{34f}'
        | '\u{61c}'
        | '\u{17b4}'..='\u{17b5}'
        | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{feff}'
        | '\u{fff9}'..='\u{fffb}'
        | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}' => Role::Invisible,
        // Hangul fillers are letters to Unicode and blanks to a reader. Raised digits are note marks.
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '¹' | '²' | '³' | '\u{2070}'..='\u{2079}' => {
            Role::Separator
        }
        _ if is_combining_mark(c) => Role::Mark,
        '\u{3041}'..='\u{30fa}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' => {
            Role::Ideograph
        }
        _ if c.is_alphanumeric() => Role::Letter,
        _ => Role::Separator,
    }
}

pub fn is_latin(c: char) -> bool {
    c.is_ascii_alphabetic() || matches!(c, '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}')
}

/// The vowel points of Arabic and Hebrew, and the stroke that stretches an Arabic word. Writers may leave them out.
pub fn is_optional(c: char) -> bool {
    matches!(c, '\u{591}'..='\u{5c7}' | '\u{610}'..='\u{61a}' | '\u{640}' | '\u{64b}'..='\u{652}' | '\u{670}')
        || matches!(c, '\u{656}'..='\u{65f}' | '\u{6d6}'..='\u{6ed}')
}

/// The invisible operators of an equation: function application, times, comma and plus.
pub fn is_operator(c: char) -> bool {
    matches!(c, '\u{2061}'..='\u{2064}')
}

/// A table that tells whether a byte is one of `bytes`.
pub const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [byte, rest @ ..] = bytes {
        (table[*byte as usize], bytes) = (true, rest);
    }
    table
}
