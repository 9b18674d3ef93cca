//! Shares a node's memory or sending slots between accounts, then between an account's endpoints or lanes.
//!
//! A taker, which is an endpoint or a lane, gets more only while what it holds, plus what its account holds, is less
//! than what is free. One greedy taker therefore stops at about a third, and one greedy account at about half.
//!
//! Many greedy accounts together can still use up the pool. So each account also has a floor, which it can always take,
//! even from an empty pool.

use std::{
    collections::{BTreeMap, HashMap},
    future::poll_fn,
    hash::Hash,
    sync::Arc,
    task::{Poll, Waker},
};

use domain::AccountId;
use parking_lot::Mutex;
use uuid::Uuid;

#[derive(Clone)]
pub struct FairShare(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    ledger: Ledger,
    /// By ticket, so oldest first. A claim leaves when it is granted.
    waiting: BTreeMap<u64, (Claim, Waker)>,
    last_ticket: u64,
}

#[derive(Default)]
struct Ledger {
    /// Below zero while accounts hold more than the pool, because of their floors.
    free: isize,
    floor: usize,
    by_account: HashMap<AccountId, usize>,
    by_taker: HashMap<Uuid, usize>,
}

#[derive(Clone, Copy)]
struct Claim {
    account: AccountId,
    taker: Uuid,
    amount: usize,
}

/// A part of a [`FairShare`], given back when dropped.
pub struct Share {
    pool: FairShare,
    claim: Claim,
    /// Its place in the queue, if it had to wait.
    ticket: Option<u64>,
}

impl FairShare {
    pub fn new(capacity: usize, floor: usize) -> Self {
        let ledger = Ledger { free: capacity.cast_signed(), floor, ..Ledger::default() };
        Self(Arc::new(Mutex::new(State { ledger, ..State::default() })))
    }

    pub fn try_take(&self, account: AccountId, taker: Uuid, amount: usize) -> Option<Share> {
        let claim = Claim { account, taker, amount };
        let is_granted = self.0.lock().ledger.grant(claim);
        is_granted.then(|| Share { pool: self.clone(), claim, ticket: None })
    }

    /// Waits until the amount can be granted. Released capacity goes to the oldest claims that fit. It is safe to drop
    /// the future.
    pub async fn take(&self, account: AccountId, taker: Uuid, amount: usize) -> Share {
        let claim = Claim { account, taker, amount };
        let ticket = self.0.lock().grant_or_queue(claim);
        let share = Share { pool: self.clone(), claim, ticket };
        if let Some(ticket) = ticket {
            poll_fn(|context| match self.0.lock().waiting.get_mut(&ticket) {
                Some((_, waker)) => {
                    waker.clone_from(context.waker());
                    Poll::Pending
                }
                None => Poll::Ready(()),
            })
            .await;
        }
        share
    }
}

impl State {
    fn grant_or_queue(&mut self, claim: Claim) -> Option<u64> {
        if self.ledger.grant(claim) {
            return None;
        }
        self.last_ticket += 1;
        self.waiting.insert(self.last_ticket, (claim, Waker::noop().clone()));
        Some(self.last_ticket)
    }

    /// Releases a share or its place in the queue, and returns the wakers of the claims that now fit.
    fn release(&mut self, share: &Share) -> Vec<Waker> {
        if share.ticket.is_some_and(|ticket| self.waiting.remove(&ticket).is_some()) {
            return Vec::new();
        }
        self.ledger.take_back(share.claim);
        let granted = self.waiting.extract_if(.., |_, (claim, _)| self.ledger.grant(*claim));
        granted.map(|(_, (_, waker))| waker).collect()
    }
}

impl Ledger {
    fn grant(&mut self, Claim { account, taker, amount }: Claim) -> bool {
        let of_account = *self.by_account.get(&account).unwrap_or(&0);
        let (held, free) = (of_account + self.by_taker.get(&taker).unwrap_or(&0), self.free.max(0).cast_unsigned());
        if of_account + amount > self.floor && (amount > free || held >= free) {
            return false;
        }
        self.free -= amount.cast_signed();
        *self.by_account.entry(account).or_default() += amount;
        *self.by_taker.entry(taker).or_default() += amount;
        true
    }

    fn take_back(&mut self, Claim { account, taker, amount }: Claim) {
        self.free += amount.cast_signed();
        give_back(&mut self.by_account, &account, amount);
        give_back(&mut self.by_taker, &taker, amount);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let granted = self.pool.0.lock().release(self);
        granted.into_iter().for_each(Waker::wake);
    }
}

fn give_back<K: Hash + Eq>(held: &mut HashMap<K, usize>, key: &K, amount: usize) {
    if let Some(total) = held.get_mut(key) {
        *total -= amount;
        if *total == 0 {
            held.remove(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        pin::Pin,
        sync::atomic::{AtomicBool, Ordering::Relaxed},
        task::{Context, Wake},
    };

    use super::*;

    fn take_all(pool: &FairShare, account: u128, taker: u128) -> Vec<Share> {
        std::iter::from_fn(|| pool.try_take(Uuid::from_u128(account).into(), Uuid::from_u128(taker), 1)).collect()
    }

    #[test]
    fn a_greedy_taker_leaves_room_for_its_own_account_and_for_others() {
        let pool = FairShare::new(900, 0);
        let greedy = take_all(&pool, 1, 1);
        let sibling = take_all(&pool, 1, 2);
        let stranger = take_all(&pool, 2, 3);
        assert_eq!([greedy.len(), sibling.len(), stranger.len()], [300, 100, 167]);
    }

    #[test]
    fn an_account_with_many_takers_stops_at_half() {
        let pool = FairShare::new(900, 0);
        let held: Vec<_> = (0..100).flat_map(|taker| take_all(&pool, 1, taker)).collect();
        assert_eq!(held.len(), 450);
    }

    #[test]
    fn each_account_gets_its_floor_however_many_are_greedy() {
        let pool = FairShare::new(900, 8);
        let held: Vec<_> = (0..1000).map(|account| take_all(&pool, account, account)).collect();
        assert_eq!(held.iter().map(Vec::len).min(), Some(8));
        assert!(held.iter().map(Vec::len).sum::<usize>() <= 900 + 1000 * 8);
    }

    #[test]
    fn what_is_dropped_can_be_taken_again() {
        let pool = FairShare::new(900, 0);
        drop(take_all(&pool, 1, 1));
        assert_eq!(take_all(&pool, 1, 1).len(), 300);
        assert!(pool.0.lock().ledger.by_taker.is_empty());
    }

    /// Someone who waits for one unit.
    struct Waiter<'a>(Pin<Box<dyn Future<Output = Share> + 'a>>, Arc<Bell>);

    #[derive(Default)]
    struct Bell(AtomicBool);

    impl Wake for Bell {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Relaxed);
        }
    }

    impl<'a> Waiter<'a> {
        fn at(pool: &'a FairShare) -> Self {
            let mut waiter = Self(Box::pin(pool.take(Uuid::nil().into(), Uuid::nil(), 1)), Arc::default());
            assert!(waiter.poll().is_pending());
            waiter
        }

        fn poll(&mut self) -> Poll<Share> {
            self.0.as_mut().poll(&mut Context::from_waker(&self.1.clone().into()))
        }

        fn was_woken(&self) -> bool {
            self.1.0.load(Relaxed)
        }
    }

    #[test]
    fn a_release_wakes_only_the_oldest_waiter_and_nobody_can_push_in() {
        let pool = FairShare::new(1, 0);
        let held = take_all(&pool, 1, 1);
        let (mut first, mut second) = (Waiter::at(&pool), Waiter::at(&pool));
        drop(held);
        assert!(first.was_woken() && !second.was_woken() && take_all(&pool, 2, 2).is_empty());
        assert!(second.poll().is_pending());
        assert!(first.poll().is_ready());
        assert!(second.was_woken() && second.poll().is_ready());
    }

    #[test]
    fn a_wait_that_is_dropped_before_or_after_its_grant_keeps_nothing() {
        let pool = FairShare::new(1, 0);
        let held = take_all(&pool, 1, 1);
        let (early, late) = (Waiter::at(&pool), Waiter::at(&pool));
        drop((early, held));
        assert!(late.was_woken());
        drop(late);
        assert_eq!(take_all(&pool, 1, 1).len(), 1);
    }
}
