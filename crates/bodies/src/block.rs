//! A block holds the bodies of one account's consecutive events. A sender's bodies are nearly alike, so together they
//! compress several times better than alone.
//!
//! It has two parts, each compressed with zstd and then sealed: a list of each event's id, head and size, and the bodies
//! end to end. There is no trained dictionary, which would hold customers' data where no erasure reaches.

use std::{io::Write, ops::Range};

use bytes::Bytes;
use database::Result;
use domain::{EventId, Span, time_of};
use uuid::Uuid;

use crate::{AccountKey, Head, Place, damaged, keys::Part};

/// A whole block is decompressed to read one body, and these limits keep that to about a millisecond.
pub const MOST_EVENTS: usize = 256;
const MOST_BYTES: usize = 2 << 20;
const ZSTD_LEVEL: i32 = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub id: EventId,
    pub head: Head,
    pub body: Bytes,
}

/// How full a block is.
#[derive(Debug, Clone, Copy)]
pub struct Fill {
    pub first: EventId,
    pub events: usize,
    pub bytes: usize,
}

impl Fill {
    pub fn starting_at(first: EventId) -> Self {
        Self { first, events: 0, bytes: 0 }
    }

    /// Whether a stored block has enough room to be worth rewriting with more events. Its `bytes` leave out the heads, so
    /// even a full block seems to have a little.
    pub fn is_worth_rewriting(&self) -> bool {
        4 * self.events < 3 * MOST_EVENTS && 4 * self.bytes < 3 * MOST_BYTES
    }

    /// Adds an event if the block has room, and would not then span longer than `span`. An empty block takes any event.
    pub fn take(&mut self, id: EventId, bytes: usize, span: Span) -> bool {
        let is_in_span = time_of(id.uuid()) <= time_of(self.first.uuid()) + span;
        let fits = self.events == 0 || self.events < MOST_EVENTS && self.bytes + bytes <= MOST_BYTES && is_in_span;
        if fits {
            (self.events, self.bytes) = (self.events + 1, self.bytes + bytes);
        }
        fits
    }
}

pub struct SealedBlock {
    pub id: Uuid,
    pub first: EventId,
    pub last: EventId,
    pub events: usize,
    pub body_bytes: usize,
    pub heads: Vec<u8>,
    pub bodies: Vec<u8>,
}

/// Makes as many blocks as the entries need.
pub fn pack(key: &AccountKey, mut entries: Vec<Entry>) -> Vec<SealedBlock> {
    entries.sort_by_key(|entry| entry.id.uuid());
    let (mut rest, mut blocks) = (&entries[..], Vec::new());
    while let Some(first) = rest.first() {
        let mut fill = Fill::starting_at(first.id);
        let taken = rest.iter().take_while(|it| fill.take(it.id, it.head.bytes() + it.body.len(), Span::MAX)).count();
        blocks.push(seal(key, &rest[..taken]));
        rest = &rest[taken..];
    }
    blocks
}

fn seal(key: &AccountKey, entries: &[Entry]) -> SealedBlock {
    let id = Uuid::new_v4();
    let list: Vec<_> = entries.iter().map(|it| (it.id.uuid().into_bytes(), &it.head, it.body.len())).collect();
    let list = postcard::to_stdvec(&list).expect("heads are plain data");
    let bodies: Vec<_> = entries.iter().map(|entry| &entry.body[..]).collect();
    SealedBlock {
        id,
        first: entries[0].id,
        last: entries[entries.len() - 1].id,
        events: entries.len(),
        body_bytes: bodies.iter().map(|body| body.len()).sum(),
        heads: key.seal(Place::Block(id), Part::Head, compress(&[&list])),
        bodies: key.seal(Place::Block(id), Part::Body, compress(&bodies)),
    }
}

fn compress(parts: &[&[u8]]) -> Vec<u8> {
    let write = || {
        let mut encoder = zstd::Encoder::new(Vec::new(), ZSTD_LEVEL)?;
        // Bodies of one type can lie far apart in a block. This saves a tenth, for less time than a higher level takes.
        encoder.long_distance_matching(true)?;
        encoder.set_pledged_src_size(Some(parts.iter().map(|part| part.len() as u64).sum()))?;
        parts.iter().try_for_each(|part| encoder.write_all(part))?;
        encoder.finish()
    };
    write().expect("any bytes compress into memory")
}

fn open(key: &AccountKey, id: Uuid, part: Part, sealed: Vec<u8>) -> Result<Vec<u8>> {
    let compressed = key.open(Place::Block(id), part, sealed)?;
    // The frame has been authenticated, so the size that it states can be believed.
    let size = zstd::zstd_safe::get_frame_content_size(&compressed).ok().flatten();
    size.and_then(|size| zstd::bulk::decompress(&compressed, size as usize).ok()).ok_or_else(|| damaged("a block"))
}

/// An event in a block's list.
pub struct Listed {
    pub id: EventId,
    pub head: Head,
    /// Where its body lies among the block's bodies.
    pub range: Range<usize>,
}

pub fn open_heads(key: &AccountKey, id: Uuid, sealed: Vec<u8>) -> Result<Vec<Listed>> {
    let list: Vec<([u8; 16], Head, usize)> =
        postcard::from_bytes(&open(key, id, Part::Head, sealed)?).map_err(|_| damaged("a block"))?;
    let mut end = 0;
    let locate = |(id, head, size)| {
        end += size;
        Listed { id: Uuid::from_bytes(id).into(), head, range: end - size..end }
    };
    Ok(list.into_iter().map(locate).collect())
}

pub fn open_bodies(key: &AccountKey, id: Uuid, sealed: Vec<u8>) -> Result<Bytes> {
    open(key, id, Part::Body, sealed).map(Bytes::from)
}

#[cfg(test)]
mod tests {
    use domain::Timestamp;

    use super::*;
    use crate::keys::tests::key_of;

    #[test]
    fn entries_come_back_in_order_from_blocks_within_the_limits() {
        let sizes = [vec![10; 300], vec![0, MOST_BYTES + 1, MOST_BYTES / 2, MOST_BYTES / 2, 1]].concat();
        let entry = |(index, size): (usize, usize)| Entry {
            id: EventId::at(Timestamp::UNIX_EPOCH + Span::seconds(index as u64)),
            head: Head { query: index.to_string().into(), ..Head::default() },
            body: vec![index as u8; size].into(),
        };
        let (key, entries): (_, Vec<_>) = (key_of("secret", 1), sizes.into_iter().enumerate().map(entry).collect());
        let blocks = pack(&key, entries.iter().rev().cloned().collect());
        // Heads count too, so two halves do not fit in one block.
        assert_eq!(blocks.iter().map(|block| block.events).collect::<Vec<_>>(), [256, 45, 1, 1, 2]);
        let read = blocks.into_iter().flat_map(|block| {
            let bodies = open_bodies(&key, block.id, block.bodies).unwrap();
            let listed = open_heads(&key, block.id, block.heads).unwrap().into_iter();
            listed.map(move |it| Entry { id: it.id, head: it.head, body: bodies.slice(it.range) })
        });
        assert!(read.eq(entries));
    }

    #[test]
    fn a_block_that_its_heads_have_filled_is_not_rewritten() {
        let head = Head { headers: vec![b'h'; 1000].into(), ..Head::default() };
        let entry = || Entry { id: EventId::at(Timestamp::UNIX_EPOCH), head: head.clone(), body: vec![0; 9000].into() };
        let blocks = pack(&key_of("secret", 1), (0..300).map(|_| entry()).collect());
        let fills = blocks.iter().map(|it| Fill { first: it.first, events: it.events, bytes: it.body_bytes });
        assert_eq!(
            fills.map(|it| (it.events, it.is_worth_rewriting())).collect::<Vec<_>>(),
            [(209, false), (91, true)]
        );
    }
}
