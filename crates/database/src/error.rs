use std::io;

/// Whether the same statement may work if it is tried again, as opposed to being wrong for its data.
pub fn is_transient(error: &sqlx::Error) -> bool {
    // Connection, read-only standby, sign-in, missing database, deadlock, resources, lock wait, shutdown, disk.
    const CLASSES: [&str; 9] = ["08", "25", "28", "3D", "40", "53", "55", "57", "58"];
    match error {
        sqlx::Error::Database(error) => {
            error.code().is_some_and(|code| CLASSES.iter().any(|class| code.starts_with(class)))
        }
        sqlx::Error::Io(_)
        | sqlx::Error::Tls(_)
        | sqlx::Error::Protocol(_)
        | sqlx::Error::PoolTimedOut
        | sqlx::Error::PoolClosed => true,
        _ => false,
    }
}

/// Whether what was read is broken for good, as opposed to being out of reach.
pub fn is_damage(error: &sqlx::Error) -> bool {
    const DATA_CORRUPTED: &str = "XX001";
    match error {
        sqlx::Error::Database(error) => error.code().is_some_and(|code| code == DATA_CORRUPTED),
        error => matches!(error, sqlx::Error::Decode(_)),
    }
}

pub fn violates(error: &sqlx::Error, constraint: &str) -> bool {
    error.as_database_error().is_some_and(|error| match error.constraint() {
        Some(name) => name == constraint,
        // Citus passes on only a worker's message, where the name ends in the number of the shard.
        None => error.is_unique_violation() && error.message().contains(&format!("{constraint}_")),
    })
}

pub(crate) fn no_answer() -> sqlx::Error {
    io::Error::new(io::ErrorKind::TimedOut, "the database did not answer in time").into()
}
