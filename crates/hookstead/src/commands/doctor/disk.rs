use nix::sys::statvfs::statvfs;

use super::Finding;
use crate::{location::Location, terminal::size};

const TOO_LITTLE: u64 = 500_000_000;
/// The write-ahead log alone may take 2 GB.
const LITTLE: u64 = 5_000_000_000;

pub(super) fn check(location: &Location, database_bytes: Option<u64>) -> Finding {
    let Location::DataDir(path) = location else {
        return database_bytes.map_or_else(Finding::needs_database, |bytes| {
            let what = format!("the database takes {}; PostgreSQL does not tell what is free", size(bytes));
            Finding::unknown(what, "Watch the free space on the database's machine.")
        });
    };
    match statvfs(path) {
        #[allow(clippy::useless_conversion, reason = "these are narrower on some platforms")]
        Ok(disk) => judge(u64::from(disk.blocks_available()) * u64::from(disk.fragment_size()), database_bytes),
        Err(error) => Finding::unknown(format!("{}: {}", path.display(), error.desc()), ""),
    }
}

fn judge(free: u64, database_bytes: Option<u64>) -> Finding {
    let taken = database_bytes.map(|bytes| format!(", and the database takes {}", size(bytes)));
    let what = format!("{} is free{}", size(free), taken.unwrap_or_default());
    let remedy = "Make room or grow the disk: when it is full, events are refused. Shorter retention slows the growth.";
    if free < TOO_LITTLE {
        Finding::failure(what, remedy)
    } else if free < LITTLE.max(database_bytes.unwrap_or(0) / 5) {
        Finding::warning(what, remedy)
    } else {
        Finding::fine(what)
    }
}

#[cfg(test)]
mod tests {
    use super::{super::Level, *};

    #[test]
    fn a_larger_database_wants_more_room() {
        for (free_mb, taken_mb, expected) in [
            (400, 10, Level::Failure),
            (4000, 10, Level::Warning),
            (6000, 10, Level::Fine),
            (6000, 50_000, Level::Warning),
        ] {
            assert_eq!(judge(free_mb * 1_000_000, Some(taken_mb * 1_000_000)).level, expected, "{free_mb} {taken_mb}");
        }
    }
}
