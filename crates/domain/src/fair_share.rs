//! Shares a node's memory or sending slots between accounts, then between an account's endpoints or lanes.
//!
//! A taker gets more only while what it holds, plus what its account holds, is less than what is free. One
//! greedy taker therefore stops at about a third, one greedy account at about half, and however many there are,
//! something is left for an account that holds nothing.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use uuid::Uuid;

use crate::AccountId;

#[derive(Clone)]
pub struct FairShare(Arc<Mutex<Ledger>>);

struct Ledger {
    free: usize,
    by_account: HashMap<AccountId, usize>,
    by_taker: HashMap<Uuid, usize>,
}

/// A part of a [`FairShare`], given back when dropped.
pub struct Share {
    pool: FairShare,
    account: AccountId,
    taker: Uuid,
    amount: usize,
}

impl FairShare {
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(Ledger { free: capacity, by_account: HashMap::new(), by_taker: HashMap::new() })))
    }

    pub fn try_take(&self, account: AccountId, taker: Uuid, amount: usize) -> Option<Share> {
        let mut ledger = self.ledger();
        let held = ledger.by_account.get(&account).unwrap_or(&0) + ledger.by_taker.get(&taker).unwrap_or(&0);
        if amount > ledger.free || held >= ledger.free {
            return None;
        }
        ledger.free -= amount;
        *ledger.by_account.entry(account).or_default() += amount;
        *ledger.by_taker.entry(taker).or_default() += amount;
        Some(Share { pool: self.clone(), account, taker, amount })
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut ledger = self.pool.ledger();
        ledger.free += self.amount;
        give_back(&mut ledger.by_account, &self.account, self.amount);
        give_back(&mut ledger.by_taker, &self.taker, self.amount);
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
    use super::*;

    fn take_all(pool: &FairShare, account: u128, taker: u128) -> Vec<Share> {
        std::iter::from_fn(|| pool.try_take(Uuid::from_u128(account).into(), Uuid::from_u128(taker), 1)).collect()
    }

    #[test]
    fn a_greedy_taker_leaves_room_for_its_own_account_and_for_others() {
        let pool = FairShare::new(900);
        let greedy = take_all(&pool, 1, 1);
        let sibling = take_all(&pool, 1, 2);
        let stranger = take_all(&pool, 2, 3);
        assert_eq!([greedy.len(), sibling.len(), stranger.len()], [300, 100, 167]);
    }

    #[test]
    fn an_account_with_many_takers_stops_at_half() {
        let pool = FairShare::new(900);
        let held: Vec<_> = (0..100).flat_map(|taker| take_all(&pool, 1, taker)).collect();
        assert_eq!(held.len(), 450);
    }

    #[test]
    fn what_is_dropped_can_be_taken_again() {
        let pool = FairShare::new(900);
        drop(take_all(&pool, 1, 1));
        assert_eq!(take_all(&pool, 1, 1).len(), 300);
        assert!(pool.ledger().by_taker.is_empty());
    }
}
