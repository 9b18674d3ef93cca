use crate::terminal::say;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Fine,
    /// It could not be checked from here.
    Unknown,
    Warning,
    /// Events are at risk, or the relay cannot work.
    Failure,
}

pub(super) struct Finding {
    pub(super) level: Level,
    what: String,
    remedy: String,
}

impl Finding {
    pub(super) fn fine(what: impl Into<String>) -> Self {
        Self { level: Level::Fine, what: what.into(), remedy: String::new() }
    }

    pub(super) fn unknown(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { level: Level::Unknown, what: what.into(), remedy: remedy.into() }
    }

    pub(super) fn warning(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { level: Level::Warning, what: what.into(), remedy: remedy.into() }
    }

    pub(super) fn failure(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { level: Level::Failure, what: what.into(), remedy: remedy.into() }
    }

    pub(super) fn needs_database() -> Self {
        Self::unknown("it cannot be checked without the installation's database", "")
    }

    pub(super) fn print(&self, topic: &str) {
        let level = match self.level {
            Level::Fine => "ok",
            Level::Unknown => "?",
            Level::Warning => "warn",
            Level::Failure => "FAIL",
        };
        say(format!("{level:<4}  {topic:<10}  {}", self.what));
        self.remedy.lines().for_each(|line| say(format!("{:18}{line}", "")));
    }
}
