use anyhow::Context;
use reqwest::Method;
use serde::Serialize;
use serde_json::json;

use super::{api::Api, bodies, selection::not_blank};

const COUNTS: [&str; 7] = ["events", "duplicates", "rejections", "first_deliveries", "replays", "attempts", "bytes"];

#[derive(clap::Args, Serialize)]
pub struct Options {
    /// A row for each plan in this month, such as 2026-12 [default: a row for each day]
    #[arg(long, value_parser = not_blank, conflicts_with_all = ["since", "until"])]
    month: Option<String>,
    /// The first day: a date, or how long ago, such as 7d [default: 31 days before the last]
    #[arg(long, value_name = "DATE", value_parser = not_blank)]
    since: Option<String>,
    /// The day after the last [default: tomorrow]
    #[arg(long, value_name = "DATE", value_parser = not_blank)]
    until: Option<String>,
    /// For operators: of every account
    #[arg(long)]
    #[serde(skip)]
    all_accounts: bool,
    /// Print CSV in place of a table
    #[arg(long, conflicts_with = "json")]
    #[serde(skip)]
    csv: bool,
}

pub(super) async fn run(api: &Api, options: Options) -> anyhow::Result<()> {
    let (path, mut query) =
        (if options.all_accounts { "/v1/admin/usage" } else { "/v1/usage" }, api.resolve(json!(options)).await?);
    if options.csv {
        query["format"] = "csv".into();
        return bodies::write(&api.send(Method::GET, path, &query).await?.bytes().await?);
    }
    let period: &[_] = if options.month.is_some() { &["month", "plan"] } else { &["day"] };
    let account: &[_] = match options {
        Options { all_accounts: false, .. } => &[],
        Options { month: Some(_), .. } => &["account_name", "external_id"],
        _ => &["account_name"],
    };
    let usage = api.call(Method::GET, path, &query).await?;
    api.print_rows(&[account, period, &COUNTS].concat(), usage["data"].as_array().context("the answer is not a list")?);
    Ok(())
}
