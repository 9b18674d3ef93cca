//! Reads a list page by page, and prints either all of it or that there is more.

use std::{
    io::{self, Write},
    num::NonZeroUsize,
};

use anyhow::Context;
use reqwest::Method;
use serde_json::Value;

use super::{api::Api, table};
use crate::terminal::remark;

const LARGEST_PAGE: usize = 250;
/// How many rows a table shows of a list that grows with traffic.
pub(super) const SCREENFUL: usize = 50;
pub(super) const NO_MATCH: &str = "Nothing matches.";

#[derive(clap::Args)]
pub struct Length {
    /// At most this many rows [default: all, but 50 in a table of events or other history]
    #[arg(long)]
    limit: Option<NonZeroUsize>,
    /// Every row
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

pub(super) struct Pages<'a> {
    api: &'a Api,
    path: &'a str,
    query: Value,
    pub(super) has_more: bool,
    /// How many rows all pages have, where the list says so.
    total: Option<u64>,
}

impl Api {
    /// Follows cursors until it has `most` rows.
    pub(super) async fn list(&self, path: &str, query: Value, most: usize) -> anyhow::Result<Vec<Value>> {
        Pages::new(self, path, query).take(most).await
    }
}

impl<'a> Pages<'a> {
    pub(super) fn new(api: &'a Api, path: &'a str, query: Value) -> Self {
        Self { api, path, query, has_more: true, total: None }
    }

    /// A search's page may be empty and still not be its last.
    async fn next(&mut self, most: usize) -> anyhow::Result<Vec<Value>> {
        self.query["limit"] = most.min(LARGEST_PAGE).into();
        let mut page = self.api.call(Method::GET, self.path, &self.query).await?;
        let rows =
            std::mem::take(page.get_mut("data").and_then(Value::as_array_mut).context("the answer is not a list")?);
        if let Some(dropped @ 1..) = page["dropped"].as_u64().filter(|_| self.query["cursor"].is_null()) {
            remark(format!("{dropped} more were not kept, because their endpoint was at its limit."));
        }
        self.total = page["total"].as_u64();
        self.query["cursor"] = page["next_cursor"].take();
        self.has_more = !self.query["cursor"].is_null();
        Ok(rows)
    }

    pub(super) async fn take(&mut self, most: usize) -> anyhow::Result<Vec<Value>> {
        let mut rows = Vec::new();
        while self.has_more && rows.len() < most {
            rows.extend(self.next(most - rows.len()).await?);
        }
        Ok(rows)
    }

    /// `usual_rows` is the length of a table when no limit is given. JSON is for programs, and is complete by default.
    pub(super) async fn print(mut self, columns: &[&str], length: Length, usual_rows: usize) -> anyhow::Result<()> {
        let is_filtered = self.query.as_object().is_some_and(|query| query.values().any(|value| !value.is_null()));
        let is_streamed = self.api.prints_json() && length.limit.is_none();
        let most = match length.limit {
            Some(limit) => limit.get(),
            None if is_streamed => LARGEST_PAGE,
            None if length.all => usize::MAX,
            None => usual_rows,
        };
        let rows = self.take(most).await?;
        if is_streamed && self.has_more {
            return self.stream_json(rows).await;
        }
        let note = match rows.len() {
            0 if is_filtered => Some(NO_MATCH.to_owned()),
            shown if self.has_more => {
                let of_all = self.total.map(|total| format!(" of {total}")).unwrap_or_default();
                Some(format!("These are the first {shown}{of_all}. There are more: use --all or --limit."))
            }
            _ => None,
        };
        // The note follows a table, where a person will see it. It precedes JSON, since a program that reads both
        // streams takes the last line.
        if self.api.prints_json() {
            note.inspect(|note| remark(note));
            self.api.print_rows(columns, &rows);
        } else {
            self.api.print_rows(columns, &rows);
            note.inspect(|note| remark(note));
        }
        Ok(())
    }

    /// Holds one page at a time. After a failure midway the array stays open, so that no program takes it for whole.
    async fn stream_json(mut self, mut rows: Vec<Value>) -> anyhow::Result<()> {
        let mut separator = '[';
        loop {
            for row in rows {
                write!(io::stdout(), "{separator}{}", table::with_safe_escapes(&row.to_string()))?;
                separator = ',';
            }
            if !self.has_more {
                return Ok(writeln!(io::stdout(), "]")?);
            }
            rows = self.next(LARGEST_PAGE).await?;
        }
    }
}
