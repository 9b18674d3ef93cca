use std::collections::{BTreeMap, HashMap};

use domain::AccountId;
use serde_json::Value;

/// The coordinator's rows that a batch reads. A worker has to parse all that it is sent, so each shard gets only its own
/// accounts' rows.
#[derive(Default)]
pub struct Copies(HashMap<AccountId, Vec<(&'static str, Value)>>);

impl Copies {
    /// `row` is an object with the columns that the [`Layout`](super::Layout) names for the table.
    pub fn add(&mut self, account: AccountId, table: &'static str, row: Value) {
        self.0.entry(account).or_default().push((table, row));
    }

    /// Removes these accounts' rows, and gives them as a JSON object with a list for each table that has any.
    pub(crate) fn take_json(&mut self, accounts: impl Iterator<Item = AccountId>) -> String {
        let mut tables = BTreeMap::<_, Vec<_>>::new();
        for (table, row) in accounts.filter_map(|account| self.0.remove(&account)).flatten() {
            tables.entry(table).or_default().push(row);
        }
        Value::from_iter(tables).to_string()
    }
}
