//! A body that is stored alone is compressed with LZ4, which is quick enough for a sender to wait for.

use database::Result;

use crate::damaged;

/// A smaller body gains too little.
const LEAST_BYTES: usize = 512;
/// Storage format 1 compressed no larger body.
const MOST_INLINE_BYTES: usize = 256 << 10;

/// The last byte says which of these the rest is. A stored exchange ends in 2.
const PLAIN: u8 = 0;
const LZ4: u8 = 1;

pub(crate) fn compress(body: &[u8]) -> Vec<u8> {
    let compressed = (body.len() >= LEAST_BYTES).then(|| lz4_flex::block::compress_prepend_size(body));
    let (mut bytes, kind) =
        compressed.filter(|it| it.len() < body.len()).map_or_else(|| (body.to_vec(), PLAIN), |it| (it, LZ4));
    bytes.push(kind);
    bytes
}

/// The bytes must have been authenticated, since they say how much memory to take.
pub(crate) fn decompress(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    match bytes.pop() {
        Some(PLAIN) => Ok(bytes),
        Some(LZ4) => lz4_flex::block::decompress_size_prepended(&bytes).map_err(|_| damaged("a body")),
        _ => Err(damaged("a body")),
    }
}

/// Reads a body from a row of storage format 1, where a length marks it as an LZ4 block.
pub fn inline_body(bytes: Vec<u8>, unpacked_bytes: Option<i32>) -> Result<Vec<u8>> {
    let Some(length) = unpacked_bytes else { return Ok(bytes) };
    let body = lz4_flex::block::decompress(&bytes, (length as usize).min(MOST_INLINE_BYTES));
    body.ok().filter(|body| body.len() == length as usize).ok_or_else(|| damaged("a body"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_body_comes_back_the_same_and_grows_by_a_byte_at_most() {
        let noise: Vec<_> = (0..500).flat_map(|_| uuid::Uuid::new_v4().into_bytes()).collect();
        let sizes = [0, 511, 512, 8000, 300_000];
        for body in sizes.map(|size| b"{\"a\":1}".iter().copied().cycle().take(size).collect()).iter().chain([&noise]) {
            let compressed = compress(body);
            assert!(compressed.len() <= body.len() + 1);
            assert_eq!(&decompress(compressed).unwrap(), body);
        }
    }

    #[test]
    fn an_inline_body_that_is_cut_or_of_another_length_is_an_error() {
        let bytes = lz4_flex::block::compress(&[7; 1000]);
        assert_eq!(inline_body(bytes.clone(), Some(1000)).unwrap(), [7; 1000]);
        for (bytes, length) in [(&bytes[..bytes.len() - 1], 1000), (&bytes, 999), (&bytes, 1001), (&bytes, -1)] {
            assert!(inline_body(bytes.into(), Some(length)).is_err());
        }
    }
}
