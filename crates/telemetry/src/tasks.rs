use std::{collections::BTreeSet, sync::Arc};

use parking_lot::Mutex;

/// The names of a node's background tasks that have failed and are waiting to start again.
#[derive(Clone, Default)]
pub struct FailedTasks(Arc<Mutex<BTreeSet<&'static str>>>);

impl FailedTasks {
    pub fn insert(&self, name: &'static str) {
        self.0.lock().insert(name);
    }

    pub fn remove(&self, name: &'static str) {
        self.0.lock().remove(name);
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.lock().iter().copied().collect()
    }
}
