//! Splits RTF into its tokens.

pub enum Token<'a> {
    Open,
    Close,
    /// A control word with its number, or a control symbol such as `*`.
    Control(&'a str, Option<i32>),
    /// Text in the current code page.
    Text(&'a [u8]),
    Byte(u8),
    Binary(&'a [u8]),
}

pub struct Tokens<'a>(pub &'a [u8]);

impl<'a> Tokens<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(count.min(self.0.len()));
        taken
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().position(|&byte| !belongs(byte)).unwrap_or(self.0.len()))
    }

    fn skip(&mut self, byte: u8) -> bool {
        !self.take(usize::from(self.0.first() == Some(&byte))).is_empty()
    }

    fn control(&mut self) -> Token<'a> {
        let ascii = |bytes| str::from_utf8(bytes).unwrap_or_default();
        let word = ascii(self.take_while(|byte| byte.is_ascii_alphabetic()));
        if word.is_empty() {
            return match self.take(1) {
                b"'" => Token::Byte(u8::from_str_radix(ascii(self.take(2)), 16).unwrap_or(b'?')),
                literal @ (b"\\" | b"{" | b"}") => Token::Text(literal),
                b"\n" | b"\r" => Token::Control("par", None),
                symbol => Token::Control(ascii(symbol), None),
            };
        }
        let sign = if self.0.get(1).is_some_and(u8::is_ascii_digit) && self.skip(b'-') { -1 } else { 1 };
        let number = ascii(self.take_while(|byte| byte.is_ascii_digit())).parse::<i32>().ok().map(|n| n * sign);
        self.skip(b' ');
        match (word, number) {
            ("bin", Some(length @ 0..)) => Token::Binary(self.take(length as usize)),
            _ => Token::Control(word, number),
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.take_while(|byte| matches!(byte, b'\r' | b'\n' | 0));
        Some(match self.0.first()? {
            b'{' | b'}' | b'\\' => match self.take(1) {
                b"{" => Token::Open,
                b"}" => Token::Close,
                _ => self.control(),
            },
            _ => Token::Text(self.take_while(|byte| !matches!(byte, b'{' | b'}' | b'\\' | b'\r' | b'\n' | 0))),
        })
    }
}
