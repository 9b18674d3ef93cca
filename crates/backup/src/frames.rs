//! The file: a first line that names the format, and then sections, each a run of frames that an empty one ends.
//!
//! A frame is its length in 4 bytes (big-endian), up to 1 MiB of data as an LZ4 block, and the BLAKE3 hash of all the
//! lengths and blocks so far. So a frame that is changed, moved or left out is noticed before its data is used. That
//! guards against accidents: someone who can write the file can also write the hashes.

use std::io::{self, Read, Write};

use blake3::Hasher;

use crate::{BackupError, Result};

const NAME: &[u8] = b"Hookstead backup ";
const VERSION: &[u8] = b"1\n";
const DATA_BYTES: usize = 1 << 20;
/// Data that does not compress grows a little.
const MOST_BLOCK_BYTES: usize = 2 * DATA_BYTES;

pub(crate) struct Writer<W> {
    output: W,
    hasher: Hasher,
    data: Vec<u8>,
    pub(crate) bytes: u64,
}

impl<W: Write> Writer<W> {
    pub(crate) fn start(output: W) -> io::Result<Self> {
        let mut writer = Self { output, hasher: Hasher::new(), data: Vec::with_capacity(DATA_BYTES), bytes: 0 };
        writer.put(&[NAME, VERSION].concat())?;
        Ok(writer)
    }

    pub(crate) fn append(&mut self, mut data: &[u8]) -> io::Result<()> {
        while let Some((fitting, rest)) = data.split_at_checked(DATA_BYTES - self.data.len()) {
            self.data.extend_from_slice(fitting);
            self.flush_data()?;
            data = rest;
        }
        self.data.extend_from_slice(data);
        Ok(())
    }

    pub(crate) fn end_section(&mut self) -> io::Result<()> {
        if !self.data.is_empty() {
            self.flush_data()?;
        }
        self.put_frame(&[])?;
        self.output.flush()
    }

    fn flush_data(&mut self) -> io::Result<()> {
        let block = lz4_flex::block::compress(&self.data);
        self.data.clear();
        self.put_frame(&block)
    }

    fn put_frame(&mut self, block: &[u8]) -> io::Result<()> {
        let length = (block.len() as u32).to_be_bytes();
        let hash = self.hasher.update(&length).update(block).finalize();
        [&length, block, hash.as_bytes()].into_iter().try_for_each(|part| self.put(part))
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.bytes += bytes.len() as u64;
        self.output.write_all(bytes)
    }
}

pub(crate) struct Reader<R> {
    input: R,
    hasher: Hasher,
    pub(crate) bytes: u64,
}

impl<R: Read> Reader<R> {
    pub(crate) fn start(input: R) -> Result<Self> {
        let mut reader = Self { input, hasher: Hasher::new(), bytes: 0 };
        if reader.take_up_to(NAME.len())? != NAME {
            return Err(BackupError::NotABackup);
        }
        if reader.take(VERSION.len())? == VERSION { Ok(reader) } else { Err(BackupError::NewerFormat) }
    }

    /// `None` at the end of a section.
    pub(crate) fn next_data(&mut self) -> Result<Option<Vec<u8>>> {
        let length_bytes = self.take(4)?;
        let length = length_bytes.iter().fold(0, |length, &byte| length << 8 | usize::from(byte));
        if length > MOST_BLOCK_BYTES {
            return Err(self.damaged());
        }
        let block = self.take(length)?;
        if self.take(blake3::OUT_LEN)? != self.hasher.update(&length_bytes).update(&block).finalize().as_bytes() {
            return Err(self.damaged());
        }
        (length > 0).then(|| lz4_flex::block::decompress(&block, DATA_BYTES).map_err(|_| self.damaged())).transpose()
    }

    pub(crate) fn expect_end(&mut self) -> Result<()> {
        if self.take_up_to(1)?.is_empty() { Ok(()) } else { Err(self.damaged()) }
    }

    pub(crate) fn damaged(&self) -> BackupError {
        BackupError::Damaged(self.bytes)
    }

    fn take(&mut self, count: usize) -> Result<Vec<u8>> {
        Some(self.take_up_to(count)?).filter(|taken| taken.len() == count).ok_or(BackupError::CutShort(self.bytes))
    }

    fn take_up_to(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut taken = Vec::with_capacity(count);
        self.bytes += self.input.by_ref().take(count as u64).read_to_end(&mut taken)? as u64;
        Ok(taken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(sections: &[&[u8]]) -> Vec<u8> {
        let mut writer = Writer::start(Vec::new()).unwrap();
        for section in sections {
            section.chunks(300_000).for_each(|piece| writer.append(piece).unwrap());
            writer.end_section().unwrap();
        }
        assert_eq!(writer.bytes, writer.output.len() as u64);
        writer.output
    }

    fn read(file: &[u8], count: usize) -> Result<Vec<Vec<u8>>> {
        let (mut reader, mut sections) = (Reader::start(file)?, vec![Vec::new(); count]);
        for section in &mut sections {
            while let Some(data) = reader.next_data()? {
                section.extend(data);
            }
        }
        reader.expect_end().map(|()| sections)
    }

    #[test]
    fn sections_come_back_whatever_their_size() {
        let mut noise = vec![0; 2 * DATA_BYTES + 1];
        Hasher::new().finalize_xof().fill(&mut noise);
        let sections = [&noise[..], b"", &noise[..DATA_BYTES], b"x"];
        assert!(read(&write(&sections), 4).unwrap() == sections);
    }

    #[test]
    fn no_cut_changed_lengthened_or_reordered_file_is_read() {
        let file = write(&[b"first", b"other"]);
        for at in 0..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 1;
            assert!(read(&changed, 2).is_err() && read(&file[..at], 2).is_err(), "{at}");
        }
        assert!(read(&[&file[..], b"\n"].concat(), 2).is_err());
        let (first_line, sections) = file.split_at(NAME.len() + VERSION.len());
        let (first, other) = sections.split_at(sections.len() / 2);
        assert!(matches!(read(&[first_line, other, first].concat(), 2), Err(BackupError::Damaged(_))));
    }
}
