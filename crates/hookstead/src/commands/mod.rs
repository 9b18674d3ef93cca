//! The commands other than `serve`.

pub(crate) mod backup;
pub(crate) mod database;
pub(crate) mod doctor;
pub(crate) mod operator;
pub(crate) mod reseal;
pub(crate) mod restore;
pub(crate) mod spool;
