use std::borrow::Cow;

use super::string;

/// The body stopped being JSON.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Malformed;

/// The unread rest of a body, which never starts with white space.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub(super) fn new(rest: &'a [u8]) -> Self {
        Self(rest.trim_ascii_start())
    }

    pub(super) fn peek(self) -> Option<u8> {
        self.0.first().copied()
    }

    pub(super) fn remaining(self) -> usize {
        self.0.len()
    }

    /// Passes a string, and returns what stands between its quotes.
    pub(super) fn string(&mut self) -> Result<&'a [u8], Malformed> {
        match self.skip_value()? {
            [b'"', contents @ .., b'"'] => Ok(contents),
            _ => Err(Malformed),
        }
    }

    /// Passes one value of any kind, and returns it as it was written.
    pub(super) fn skip_value(&mut self) -> Result<&'a [u8], Malformed> {
        let end = match self.peek() {
            Some(b'"') => string_end(self.0, 1),
            Some(b'{' | b'[') => container_end(self.0),
            _ => scalar_end(self.0),
        };
        let (value, rest) = self.0.split_at(end.ok_or(Malformed)?);
        *self = Self::new(rest);
        Ok(value)
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.0.strip_prefix(&[mark]).map(|rest| *self = Self::new(rest)).is_some()
    }

    fn require(&mut self, mark: u8) -> Result<(), Malformed> {
        if self.eat(mark) { Ok(()) } else { Err(Malformed) }
    }
}

/// The position after the closing quote of a string whose contents start at `at`.
fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// Brackets are counted and not paired, which is why depth costs no memory.
fn container_end(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        let byte = *bytes.get(at)?;
        at += 1;
        match byte {
            b'"' => at = string_end(bytes, at)?,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
}

/// A number that runs into the end of the body may have been cut short, so it has no end.
fn scalar_end(bytes: &[u8]) -> Option<usize> {
    bytes.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte)).filter(|&end| end > 0)
}

/// The way from a container to one of its values.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    /// A member's name, still escaped.
    Name(&'a [u8]),
    Index(usize),
}

impl<'a> Step<'a> {
    pub(crate) fn name(self) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Name(escaped) => string::unescape(escaped),
            Self::Index(_) => None,
        }
    }
}

/// An object or an array that a cursor is inside.
pub(super) struct Container {
    closer: u8,
    entries_read: usize,
}

impl Container {
    pub(super) fn enter(cursor: &mut Cursor) -> Option<Self> {
        let (_, closer) = [(b'{', b'}'), (b'[', b']')].into_iter().find(|&(opener, _)| cursor.eat(opener))?;
        Some(Self { closer, entries_read: 0 })
    }

    /// Moves to the start of the next value, or out of the container if there is none.
    pub(super) fn next<'a>(&mut self, cursor: &mut Cursor<'a>) -> Result<Option<Step<'a>>, Malformed> {
        if cursor.eat(self.closer) {
            return Ok(None);
        }
        let index = self.entries_read;
        self.entries_read += 1;
        if index > 0 {
            cursor.require(b',')?;
        }
        if self.closer == b']' {
            return Ok(Some(Step::Index(index)));
        }
        let name = cursor.string()?;
        cursor.require(b':')?;
        Ok(Some(Step::Name(name)))
    }
}
