//! The commands other than `serve`.

pub(crate) mod operator;
pub(crate) mod reseal;
pub(crate) mod send;
