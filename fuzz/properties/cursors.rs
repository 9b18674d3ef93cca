//! Cursors, ids and limits as they come in a query, and the paging that they drive.

use std::collections::BTreeSet;

use domain::{Cursor, EventId, Paging, time_of};
use serde_json::json;

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_hexdigit).collect::<String>().to_ascii_lowercase()
}

pub(crate) fn check(input: &[u8]) {
    let typed = String::from_utf8_lossy(input);
    if let Ok(cursor) = typed.parse::<Cursor>() {
        assert_eq!(cursor.to_string().parse(), Ok(cursor));
        assert!(digits(&typed).ends_with(&cursor.to_string()), "{typed} became {cursor}");
    }
    if let Ok(id) = typed.parse::<EventId>() {
        assert!(domain::text::trim(&typed).eq_ignore_ascii_case(&id.to_string()), "{typed} became {id}");
        assert!(time_of(EventId::first_at(time_of(id.uuid())).uuid()) <= time_of(id.uuid()));
    }
    if let Ok(paging) = serde_json::from_value::<Paging>(json!({"limit": typed})) {
        assert!((2..=251).contains(&paging.rows()) && digits(&typed).parse() == Ok(paging.rows() - 1), "{typed}");
    }

    let Some((limit, rows)) = input.split_first() else { return };
    let ids = rows.iter().map(|byte| format!("{byte:02x}{:030x}", 0).parse::<Cursor>().expect("32 digits").0);
    let newest_first: Vec<_> = ids.collect::<BTreeSet<_>>().into_iter().rev().collect();
    let (limit, mut cursor, mut walked) = (limit % 250 + 1, None, Vec::new());
    loop {
        let paging: Paging = serde_json::from_value(json!({"limit": limit, "cursor": cursor})).expect("a page");
        let found = newest_first.iter().copied().filter(|id| *id < paging.below()).take(paging.rows() as usize);
        let page = paging.page(found.collect(), |id| *id);
        assert!(page.data.len() <= limit.into() && (cursor.is_none() || !page.data.is_empty()));
        walked.extend(page.data);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return assert_eq!(walked, newest_first, "the pages hold each row once");
        }
    }
}
