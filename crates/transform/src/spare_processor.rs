//! Outside Linux a heavy script has only its niceness.

pub(crate) struct SpareProcessor;

impl SpareProcessor {
    pub(crate) fn give_to(_: u32) -> Option<Self> {
        None
    }
}
