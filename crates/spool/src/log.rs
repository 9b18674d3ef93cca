//! The spool's files: numbered segments that are only appended to, a cursor, and a note for each damage that was found.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Write},
    ops::Range,
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::frame;

/// A segment is read whole, so this bounds the memory that draining takes.
pub(crate) const SEGMENT_BYTES: usize = 4 << 20;
pub(crate) const SEGMENT: &str = "spool";
const DAMAGE: &str = "damaged";
const CURSOR: &str = "cursor";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    segment: u64,
    offset: usize,
}

/// What one segment holds from some position on.
pub(crate) struct Batch {
    pub(crate) payloads: Vec<(Position, Bytes)>,
    pub(crate) damage: Vec<Position>,
    pub(crate) end: Position,
}

pub(crate) struct Log {
    dir: PathBuf,
    /// How much of each segment has reached the disk.
    segments: Mutex<BTreeMap<u64, usize>>,
    writer: Mutex<Writer>,
}

struct Writer {
    /// A process never appends to a segment that another began, whose end may be torn.
    open: Option<(File, Position)>,
    last_segment: u64,
}

impl Log {
    /// Writes nothing. Also gives the position before which all has been admitted.
    pub(crate) fn open(dir: &Path) -> io::Result<(Self, Position)> {
        let cursor = fs::read(dir.join(CURSOR)).unwrap_or_default();
        let cursor =
            frame::decode(&cursor).frames.pop().and_then(|(_, payload)| postcard::from_bytes(&cursor[payload]).ok());
        let (cursor, mut segments): (Position, _) = (cursor.unwrap_or_default(), BTreeMap::new());
        for path in files_in(dir, SEGMENT)? {
            let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            segments.extend(number.zip(unless_gone(path.metadata())?.map(|file| file.len() as usize)));
        }
        let last_segment = cursor.segment.max(segments.keys().next_back().copied().unwrap_or(0));
        Ok((
            Self { dir: dir.to_owned(), segments: segments.into(), writer: Writer { open: None, last_segment }.into() },
            cursor,
        ))
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.segments.lock().values().sum::<usize>() as u64
    }

    pub(crate) fn end(&self) -> Position {
        self.segments
            .lock()
            .last_key_value()
            .map(|(&segment, &offset)| Position { segment, offset })
            .unwrap_or_default()
    }

    /// Where the next batch is: the first position, at or after `from`, that has anything.
    pub(crate) fn next_from(&self, from: Position) -> Option<Position> {
        let segments = self.segments.lock();
        let rests = segments
            .range(from.segment..)
            .map(|(&segment, &length)| (from.max(Position { segment, offset: 0 }), length));
        rests.into_iter().find(|(start, length)| start.offset < *length).map(|(start, _)| start)
    }

    /// Returns once the frames are on the disk.
    pub(crate) fn append(&self, frames: &[u8]) -> io::Result<()> {
        let mut writer = self.writer.lock();
        let (mut file, start) = match writer.open.take() {
            Some(open) => open,
            None => self.begin_segment(&mut writer)?,
        };
        if let Err(error) = file.write_all(frames).and_then(|()| file.sync_data()) {
            // After a failed sync nobody can tell what the file holds, so it takes no more. Its senders are refused and
            // will send again, so what may have been written is taken back.
            let _ = if start.offset == 0 {
                fs::remove_file(self.path_of(start.segment))
            } else {
                file.set_len(start.offset as u64)
            };
            return Err(error);
        }
        let end = Position { offset: start.offset + frames.len(), ..start };
        self.segments.lock().insert(end.segment, end.offset);
        writer.open = (end.offset < SEGMENT_BYTES).then_some((file, end));
        Ok(())
    }

    fn begin_segment(&self, writer: &mut Writer) -> io::Result<(File, Position)> {
        writer.last_segment += 1;
        let file = File::options().append(true).create_new(true).mode(0o600).open(self.path_of(writer.last_segment))?;
        File::open(&self.dir)?.sync_all()?;
        Ok((file, Position { segment: writer.last_segment, offset: 0 }))
    }

    /// `start` comes from [`next_from`](Self::next_from).
    pub(crate) fn read(&self, start: Position) -> io::Result<Batch> {
        let end =
            Position { offset: self.segments.lock().get(&start.segment).copied().unwrap_or(start.offset), ..start };
        let mut bytes = vec![0; end.offset - start.offset];
        // Bytes that have gone since they were written are damage like any other.
        match File::open(self.path_of(start.segment))
            .and_then(|file| file.read_exact_at(&mut bytes, start.offset as u64))
        {
            Err(error) if [io::ErrorKind::NotFound, io::ErrorKind::UnexpectedEof].contains(&error.kind()) => {
                return Ok(Batch { damage: vec![start], ..Batch::of(bytes.into(), start, end) });
            }
            result => result?,
        }
        Ok(Batch::of(bytes.into(), start, end))
    }

    /// Deletes the segments that lie wholly before `cursor`, and remembers it. Neither is synced, because a power cut
    /// then only has some requests admitted again.
    pub(crate) fn release(&self, cursor: Position) -> io::Result<()> {
        let mut writer = self.writer.lock();
        writer.open.take_if(|(_, end)| *end <= cursor);
        let is_drained = |&segment: &u64, &mut offset: &mut usize| Position { segment, offset } <= cursor;
        let drained: Vec<_> = self.segments.lock().extract_if(.., is_drained).collect();
        drop(writer);
        for (segment, _) in drained {
            unless_gone(fs::remove_file(self.path_of(segment)))?;
        }
        fs::write(self.dir.join(CURSOR), frame::encode(&[&postcard::to_stdvec(&cursor).map_err(io::Error::other)?]))
    }

    /// Deletes a segment ahead of the cursor, if these positions are the whole of it.
    pub(crate) fn discard(&self, Range { start, end }: Range<Position>) -> io::Result<()> {
        let mut writer = self.writer.lock();
        if start.offset == 0 && self.segments.lock().get(&end.segment) == Some(&end.offset) {
            writer.open.take_if(|(_, open)| open.segment == end.segment);
            self.segments.lock().remove(&end.segment);
            unless_gone(fs::remove_file(self.path_of(end.segment)))?;
        }
        Ok(())
    }

    /// Logs it the first time, and leaves an empty file that says where it was.
    pub(crate) fn note_damage(&self, at @ Position { segment, offset }: Position) {
        let note = File::create_new(self.note_of(at));
        if !note.is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists) {
            tracing::error!(segment, offset, "part of the spool is damaged, and the request that was there is lost");
        }
    }

    /// A segment that a running node has deleted meanwhile only looks damaged.
    pub(crate) fn is_unnoted_damage(&self, at: Position) -> bool {
        !self.note_of(at).exists() && self.path_of(at.segment).exists()
    }

    fn note_of(&self, Position { segment, offset }: Position) -> PathBuf {
        self.dir.join(format!("{segment:016}-{offset}.{DAMAGE}"))
    }

    pub(crate) fn damage_notes(&self) -> u64 {
        files_in(&self.dir, DAMAGE).map_or(0, |notes| notes.len() as u64)
    }

    fn path_of(&self, segment: u64) -> PathBuf {
        self.dir.join(format!("{segment:016}.{SEGMENT}"))
    }
}

impl Batch {
    fn of(bytes: Bytes, start: Position, end: Position) -> Self {
        let (decoded, at) = (frame::decode(&bytes), |offset| Position { offset: start.offset + offset, ..start });
        Self {
            payloads: decoded.frames.into_iter().map(|(offset, payload)| (at(offset), bytes.slice(payload))).collect(),
            damage: decoded.damage.into_iter().map(|Range { start, .. }| at(start)).collect(),
            end,
        }
    }
}

pub(crate) fn files_in(dir: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let paths: Vec<_> = fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    Ok(paths.into_iter().filter(|path| path.extension().is_some_and(|its| its == extension)).collect())
}

pub(crate) fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// After a crash the file has either its old content or the new.
pub(crate) fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("draft");
    let mut file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
    file.write_all(content)?;
    file.sync_data()?;
    fs::rename(draft, path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rest(log: &Log, mut from: Position) -> (Vec<Bytes>, Position) {
        let mut payloads = Vec::new();
        while let Some(start) = log.next_from(from) {
            let batch = log.read(start).unwrap();
            payloads.extend(batch.payloads.into_iter().map(|(_, payload)| payload));
            from = batch.end;
        }
        (payloads, from)
    }

    #[test]
    fn only_a_whole_segment_is_discarded() {
        let dir = tempfile::tempdir().unwrap();
        let (log, cursor) = Log::open(dir.path()).unwrap();
        log.append(&frame::encode(&[b"first"])).unwrap();
        let (start, middle) = (log.next_from(cursor).unwrap(), log.end());
        log.append(&frame::encode(&[b"second"])).unwrap();
        log.discard(start..middle).and(log.discard(middle..log.end())).unwrap();
        assert_eq!(rest(&log, cursor).0, ["first", "second"]);
        log.discard(start..log.end()).unwrap();
        log.append(&frame::encode(&[b"third"])).unwrap();
        assert_eq!(rest(&log, cursor).0, ["third"]);
    }

    #[test]
    fn what_was_not_released_is_read_after_a_restart_and_what_was_takes_no_room() {
        let dir = tempfile::tempdir().unwrap();
        let (log, start) = Log::open(dir.path()).unwrap();
        log.append(&frame::encode(&[&vec![7; SEGMENT_BYTES]])).unwrap();
        log.append(&frame::encode(&[b"admitted"])).unwrap();
        let (_, cursor) = rest(&log, start);
        log.append(&frame::encode(&[b"waiting"])).unwrap();
        log.release(cursor).unwrap();
        assert!(log.bytes() < 100);

        let (log, cursor) = Log::open(dir.path()).unwrap();
        log.append(&frame::encode(&[b"newer"])).unwrap();
        let (payloads, end) = rest(&log, cursor);
        assert_eq!(payloads, ["waiting", "newer"]);
        log.release(end).unwrap();
        assert_eq!((log.bytes(), files_in(dir.path(), SEGMENT).unwrap()), (0, Vec::new()));

        let (log, cursor) = Log::open(dir.path()).unwrap();
        log.append(&frame::encode(&[b"newest"])).unwrap();
        assert_eq!(rest(&log, cursor).0, ["newest"]);
    }
}
