use std::{
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

/// Prints a line for a person. Unlike `println!` it survives a closed pipe, and it shows control characters as
/// escapes, so that nothing a sender or a receiver wrote can drive the terminal.
pub(crate) fn say(line: impl AsRef<str>) {
    let _ = writeln!(io::stdout(), "{}", harmless(line.as_ref()));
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
#[derive(Default)]
pub(crate) struct Progress {
    shown_at: Option<Instant>,
}

impl Progress {
    pub(crate) fn show(&mut self, line: String) {
        let (start, end, gap) = if io::stderr().is_terminal() { ("\r\x1b[K", "", 100) } else { ("", "\n", 5000) };
        if self.shown_at.is_none_or(|at| at.elapsed() > Duration::from_millis(gap)) {
            let _ = write!(io::stderr(), "{start}{}{end}", harmless(&line));
            self.shown_at = Some(Instant::now());
        }
    }

    pub(crate) fn finish(mut self, line: String) {
        self.shown_at = None;
        self.show(line);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown_at.is_some() && io::stderr().is_terminal() {
            let _ = writeln!(io::stderr());
        }
    }
}
