use std::{
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

/// Prints a line for a person. Unlike `println!` it survives a closed pipe, and it shows control characters as
/// escapes, so that nothing a sender or a receiver wrote can drive the terminal.
pub(crate) fn say(line: impl AsRef<str>) {
    let _ = writeln!(io::stdout(), "{}", harmless(line.as_ref()));
}

/// As [`say`], for when standard output carries data.
pub(crate) fn remark(line: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", harmless(line.as_ref()));
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes as f64 {
        bytes @ ..1e6 => format!("{:.0} kB", bytes / 1e3),
        bytes @ ..1e9 => format!("{:.1} MB", bytes / 1e6),
        bytes => format!("{:.1} GB", bytes / 1e9),
    }
}

/// The controls, and the marks that reorder text.
pub(crate) fn can_drive_a_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn harmless(text: &str) -> String {
    text.chars().fold(String::new(), |mut shown, c| {
        if can_drive_a_terminal(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
        shown
    })
}

/// A line on standard error: rewritten in place in a terminal, and otherwise added now and then.
pub(crate) struct Progress {
    shown_at: Option<Instant>,
    shown: String,
    is_terminal: bool,
}

impl Default for Progress {
    fn default() -> Self {
        Self { shown_at: None, shown: String::new(), is_terminal: io::stderr().is_terminal() }
    }
}

impl Progress {
    /// Whether a line would be shown now, for a caller that has too many to format.
    pub(crate) fn is_due(&self) -> bool {
        let gap = Duration::from_millis(if self.is_terminal { 100 } else { 5000 });
        self.shown_at.is_none_or(|at| at.elapsed() > gap)
    }

    pub(crate) fn show(&mut self, line: String) {
        let (start, end) = if self.is_terminal { ("\r\x1b[K", "") } else { ("", "\n") };
        if self.is_due() && line != self.shown {
            let _ = write!(io::stderr(), "{start}{}{end}", harmless(&line));
            (self.shown_at, self.shown) = (Some(Instant::now()), line);
        }
    }

    pub(crate) fn finish(mut self, line: String) {
        self.shown_at = self.shown_at.filter(|_| line == self.shown);
        self.show(line);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown_at.is_some() && self.is_terminal {
            let _ = writeln!(io::stderr());
        }
    }
}
