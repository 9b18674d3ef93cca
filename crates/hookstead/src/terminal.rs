use std::io::{self, Write};

/// Prints a line for a person. Unlike `println!` it survives a closed pipe, and it shows control characters as
/// escapes, so that nothing a sender or a receiver wrote can drive the terminal.
pub(crate) fn say(line: impl AsRef<str>) {
    let _ = writeln!(io::stdout(), "{}", harmless(line.as_ref()));
}

pub(crate) fn harmless(text: &str) -> String {
    let reorders_text = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().fold(String::new(), |mut shown, c| {
        if c.is_control() || reorders_text(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
        shown
    })
}
