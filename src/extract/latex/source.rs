//! A cursor over LaTeX source.

/// An optional argument is short; a bracket that closes later than this is text.
const OPTION_BYTES: usize = 200;

pub struct Source<'a>(pub &'a str);

impl<'a> Source<'a> {
    pub fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.ceil_char_boundary(bytes));
        taken
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        self.take(self.0.find(|c| !belongs(c)).unwrap_or(self.0.len()))
    }

    /// What stands before `end`, which is passed too.
    pub fn until(&mut self, end: &str) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_once(end).unwrap_or((self.0, ""));
        taken
    }

    /// The name after a backslash: letters, or one other character.
    pub fn command(&mut self) -> &'a str {
        let name = self.take_while(|c| c.is_ascii_alphabetic());
        if name.is_empty() {
            return self.take(1);
        }
        self.0 = self.0.strip_prefix('*').unwrap_or(self.0);
        name
    }

    /// Passes any arguments in square brackets.
    pub fn options(&mut self) {
        while self.0.starts_with('[')
            && let Some(end) = self.0.bytes().take(OPTION_BYTES).position(|byte| byte == b']')
        {
            self.take(end + 1);
        }
    }

    /// The next argument in braces, if there is one.
    pub fn group(&mut self) -> Option<&'a str> {
        self.options();
        self.0 = self.0.trim_start().strip_prefix('{')?;
        let (mut depth, mut is_escaped, mut in_comment) = (1, false, false);
        let end = self.0.bytes().position(|byte| {
            match byte {
                b'\n' => in_comment = false,
                _ if is_escaped || in_comment => {}
                b'%' => in_comment = true,
                b'{' => depth += 1,
                b'}' => depth -= 1,
                _ => {}
            }
            is_escaped = byte == b'\\' && !is_escaped;
            depth == 0
        });
        let inside = self.take(end.unwrap_or(self.0.len()));
        self.take(1);
        Some(inside)
    }
}
