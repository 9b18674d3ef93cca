use std::{
    collections::{HashMap, VecDeque, hash_map::Entry},
    sync::Arc,
    time::{Duration, Instant},
};

use domain::{AccountScope, EventId};
use parking_lot::Mutex;

use crate::Payload;

/// Longer than a lane that keeps up takes to ask for a payload.
const LIFETIME: Duration = Duration::from_secs(2);
/// What a payload takes besides its body and headers.
const OVERHEAD_BYTES: usize = 512;

/// A cache of the payloads that this node has just stored, so that a lane on the same node takes a body from memory
/// instead of reading it back. A payload is added only after its row has committed.
///
/// A full cache refuses new payloads instead of evicting, since the oldest are those that a lane needs next.
#[derive(Clone)]
pub struct FreshPayloads(Arc<Mutex<Cache>>);

type Key = (AccountScope, EventId);

struct Cache {
    free_bytes: usize,
    payloads: HashMap<Key, (Arc<Payload>, usize)>,
    by_age: VecDeque<(Instant, Key)>,
}

impl FreshPayloads {
    pub fn new(bytes: usize) -> Self {
        Self(Arc::new(Mutex::new(Cache { free_bytes: bytes, payloads: HashMap::new(), by_age: VecDeque::new() })))
    }

    /// Keeps the payload until it has been taken `takers` times.
    pub fn offer(&self, id: Key, payload: &Arc<Payload>, takers: usize) {
        let mut cache = self.0.lock();
        if takers > 0
            && let Some(left) = cache.free_bytes.checked_sub(weight(payload))
            && let Entry::Vacant(place) = cache.payloads.entry(id)
        {
            place.insert((payload.clone(), takers));
            cache.free_bytes = left;
            cache.by_age.push_back((Instant::now(), id));
        }
    }

    pub fn take(&self, id: Key) -> Option<Arc<Payload>> {
        let mut cache = self.0.lock();
        let (payload, takers) = cache.payloads.get_mut(&id)?;
        *takers -= 1;
        if *takers == 0 { cache.remove(id) } else { Some(payload.clone()) }
    }

    /// Drops the payloads that no lane has taken within their lifetime.
    pub fn expire(&self) {
        let mut cache = self.0.lock();
        while let Some((_, id)) = cache.by_age.pop_front_if(|(since, _)| since.elapsed() > LIFETIME) {
            cache.remove(id);
        }
    }
}

impl Cache {
    fn remove(&mut self, id: Key) -> Option<Arc<Payload>> {
        let (payload, _) = self.payloads.remove(&id)?;
        self.free_bytes += weight(&payload);
        Some(payload)
    }
}

fn weight(payload: &Payload) -> usize {
    payload.body.len() + payload.headers.as_bytes().len() + payload.path.len() + payload.query.len() + OVERHEAD_BYTES
}
