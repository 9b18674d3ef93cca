//! The API's errors name its fields and headers. Someone who typed flags is told of those.

use clap::{Args, Command};

use super::api::Refusal;

/// Each flag has the id of the field that it sets, so the command's own definition says which to name.
pub(super) fn named_as_in<T: Args>(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(Refusal(problem)) = error.downcast_mut() {
        if problem.code == "account_required" {
            problem.detail = "An operator must say which account, with --account or HOOKSTEAD_ACCOUNT.".to_owned();
        }
        // One --text is sent as `q`.
        problem.detail = problem.detail.replace("`select.q`", "--text").replace("`q`", "--text");
        rename_fields(&T::augment_args(Command::new("")), &mut problem.detail);
    }
    error
}

fn rename_fields(command: &Command, detail: &mut String) {
    for (field, flag) in command.get_arguments().filter_map(|it| Some((it.get_id(), it.get_long()?))) {
        for quoted in [format!("`select.{field}"), format!("`{field}")] {
            *detail = detail.replace(&format!("{quoted}`"), &format!("--{flag}"));
            // An item of a list is named with its index.
            if let Some((before, rest)) = detail.split_once(&format!("{quoted}["))
                && let Some((_, after)) = rest.split_once('`')
            {
                *detail = format!("{before}--{flag}{after}");
            }
        }
    }
    command.get_subcommands().for_each(|subcommand| rename_fields(subcommand, detail));
}
