//! The rows that a lane has read, and which of them it sends next. It does no I/O and reads no clock.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use domain::DeliveryId;
use store::{lanes::rounds::Due, queue::Trigger};
use uuid::Uuid;

/// A lane reads ahead twice as many rows as it has sent since the last round, within these bounds.
const LEAST_READ_AHEAD: usize = 32;
const MOST_READ_AHEAD: usize = 1024;
/// A lane whose outcomes do not commit stops sending, which bounds what a crash can repeat.
const MOST_UNRECORDED: usize = 2048;

#[derive(Default)]
pub(crate) struct Dispatch {
    /// Rows that have been read and not sent, for each trigger.
    ready: [VecDeque<Due>; 3],
    /// Whether the queue may hold more due rows than were read.
    has_more: [bool; 3],
    /// The trigger to send from next. The triggers alternate, so that retries cannot starve first attempts.
    turn: usize,
    /// Rows that have been sent and whose outcomes have not committed, with their order keys.
    unrecorded: HashMap<DeliveryId, Option<Uuid>>,
    /// Those of them that were started before the destination last changed.
    outdated: HashSet<DeliveryId>,
    /// The order keys of all rows held here. A key is sent from one run at a time, because its head can change: of two
    /// overlapping requests the later can commit first and be sent, and the queue then offers the earlier one.
    busy_keys: HashMap<Uuid, BusyKey>,
    /// Order keys whose last row here has ended, and whose next rows are still to be read.
    freed_keys: BTreeSet<Uuid>,
    in_flight: usize,
    started_since_round: usize,
    read_ahead: usize,
}

#[derive(Default)]
struct BusyKey {
    /// How many of its rows are ready or unrecorded. Only superseded rows, which are not sent, go several at once.
    active: usize,
    /// The later rows of the key's run, which wait for the active ones.
    waiting: VecDeque<Due>,
}

impl Dispatch {
    /// Returns how many rows of each trigger to read, and the rows to leave out because the lane already has them.
    pub(crate) fn plan_round(&mut self) -> ([usize; 3], Vec<DeliveryId>) {
        let pace = 2 * std::mem::take(&mut self.started_since_round);
        self.read_ahead = pace.max(self.read_ahead * 3 / 4).clamp(LEAST_READ_AHEAD, MOST_READ_AHEAD);
        let waiting = self.busy_keys.values().flat_map(|key| &key.waiting);
        let known = self
            .ready
            .iter()
            .flatten()
            .chain(waiting)
            .map(|due| due.id)
            .chain(self.unrecorded.keys().copied())
            .collect();
        (self.ready.each_ref().map(|rows| self.read_ahead.saturating_sub(rows.len())), known)
    }

    pub(crate) fn add(&mut self, rows: Vec<Due>, has_more: [bool; 3]) {
        for due in rows {
            match due.order_key {
                Some(_) => self.add_run([due].into()),
                None => self.ready[due.trigger as usize].push_back(due),
            }
        }
        self.has_more = has_more;
    }

    /// Whether new first attempts may join the ready ones without a round. They must not pass rows that are still to be
    /// read, and a round is due now and then to delete the wake rows that came with them.
    pub(crate) fn has_room_for_fresh(&self) -> bool {
        let first = Trigger::First as usize;
        !self.has_more[first] && self.ready[first].len() < self.read_ahead && self.started_since_round < MOST_READ_AHEAD
    }

    pub(crate) fn add_fresh(&mut self, rows: Vec<Due>) {
        self.ready[Trigger::First as usize].extend(rows);
    }

    /// Takes rows of one order key, from its head on, unless the key is busy.
    pub(crate) fn add_run(&mut self, waiting: VecDeque<Due>) {
        if let Some(key) =
            waiting.front().and_then(|head| head.order_key).filter(|key| !self.busy_keys.contains_key(key))
        {
            self.freed_keys.remove(&key);
            self.continue_run(key, waiting);
        }
    }

    fn continue_run(&mut self, key: Uuid, mut waiting: VecDeque<Due>) {
        let active = waiting.iter().take_while(|due| due.is_superseded).count().max(1);
        waiting.drain(..active).for_each(|due| self.ready[due.trigger as usize].push_back(due));
        self.busy_keys.insert(key, BusyKey { active, waiting });
    }

    /// Returns the freed order keys, and whether the queue holds more due first attempts than were read.
    pub(crate) fn take_freed_keys(&mut self) -> (Vec<Uuid>, bool) {
        (std::mem::take(&mut self.freed_keys).into_iter().collect(), self.has_more[Trigger::First as usize])
    }

    pub(crate) fn is_running_low(&self) -> bool {
        self.ready.iter().zip(self.has_more).any(|(rows, has_more)| has_more && rows.len() <= self.read_ahead / 2)
    }

    /// Forgets the rows that have not been sent. They are still in the queue.
    pub(crate) fn drop_ready(&mut self) {
        self.ready = Default::default();
        self.busy_keys.clear();
        self.unrecorded.values().flatten().for_each(|&key| self.busy_keys.entry(key).or_default().active += 1);
        self.has_more = [false; 3];
    }

    pub(crate) fn ready_rows(&self) -> usize {
        self.ready.iter().map(VecDeque::len).sum()
    }

    fn next_kind(&self) -> Option<usize> {
        (self.turn..self.turn + 3).map(|kind| kind % 3).find(|&kind| !self.ready[kind].is_empty())
    }

    /// The row to send next, unless the lane is at its limit of requests in flight or of unrecorded outcomes.
    pub(crate) fn peek(&self, max_concurrency: usize) -> Option<&Due> {
        let has_slot = self.in_flight < max_concurrency && self.unrecorded.len() < MOST_UNRECORDED;
        self.ready[self.next_kind().filter(|_| has_slot)?].front()
    }

    /// Takes the row that [`peek`](Self::peek) showed.
    pub(crate) fn start(&mut self) -> Option<Due> {
        let kind = self.next_kind()?;
        let due = self.ready[kind].pop_front()?;
        self.turn = kind + 1;
        self.in_flight += 1;
        self.started_since_round += 1;
        self.unrecorded.insert(due.id, due.order_key);
        Some(due)
    }

    pub(crate) fn mark_outdated(&mut self) {
        self.outdated = self.unrecorded.keys().copied().collect();
    }

    pub(crate) fn has_outdated(&self) -> bool {
        !self.outdated.is_empty()
    }

    pub(crate) fn request_ended(&mut self) {
        self.in_flight -= 1;
    }

    /// Notes that a row's outcome has committed, and returns whether that freed its order key. The rest of the key's
    /// run is dropped unless `went_as_assumed`, which means that the row was delivered or superseded.
    pub(crate) fn recorded(&mut self, id: DeliveryId, went_as_assumed: bool) -> bool {
        self.outdated.remove(&id);
        let Some((key, mut busy)) =
            self.unrecorded.remove(&id).flatten().and_then(|key| self.busy_keys.remove_entry(&key))
        else {
            return false;
        };
        busy.active -= 1;
        busy.waiting.retain(|_| went_as_assumed);
        match busy {
            BusyKey { active: 0, waiting } if waiting.is_empty() => return self.freed_keys.insert(key),
            BusyKey { active: 0, waiting } => self.continue_run(key, waiting),
            busy => drop(self.busy_keys.insert(key, busy)),
        }
        false
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.unrecorded.is_empty() && self.ready_rows() == 0
    }
}
