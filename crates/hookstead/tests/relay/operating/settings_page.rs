//! `docs/settings.md` is made from the command line's own definition. `scripts/regenerate` rewrites it.

use std::{env, fs};

use clap::{Arg, Command, CommandFactory};

use super::support::in_project;

const OPENING: &str = "# Settings and commands

<!-- Generated from the command line's definition by scripts/regenerate. -->

A flag wins over its variable. In a variable, a repeatable flag takes a comma list, and a switch takes `true` or `false`.
The platform's data directory is `~/.local/share/hookstead`, or as root `/var/lib/hookstead`.
";

const CLIENTS: &str = "
## Commands that use the API

These talk to a running relay, and all take:
";

#[test]
fn the_settings_page_is_current() {
    let mut root = hookstead::Command::command().disable_help_subcommand(true);
    root.build();
    let commands = root.get_subcommands().filter(|command| !command.is_hide_set());
    let (clients, others): (Vec<_>, Vec<_>) = commands.partition(|it| it.get_arguments().any(Arg::is_global_set));
    let mut page = OPENING.to_owned();
    for command in others {
        page += &section("##", command);
        page.extend(command.get_subcommands().map(action));
    }
    page += &(CLIENTS.to_owned() + &table(clients[0].get_arguments().filter(|it| it.is_global_set())));
    let mut described: Vec<(String, &str)> = Vec::new();
    for command in clients {
        let actions: String = command.get_subcommands().map(action).collect();
        let shape = actions.replace(command.get_bin_name().unwrap(), "");
        page += &section("###", command);
        match described.iter().find(|(known, _)| *known == shape && !shape.is_empty()) {
            Some((_, first)) => page += &format!("\nIts actions are those of [`{first}`](#{first}).\n"),
            None => page += &actions,
        }
        described.push((shape, command.get_name()));
    }

    let path = in_project("docs/settings.md");
    if env::var_os("HOOKSTEAD_REGENERATE").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run scripts/regenerate");
}

fn section(level: &str, command: &Command) -> String {
    let after = command.get_after_help().map(|help| format!("\n```text\n{help}\n```\n"));
    format!("\n{level} {}\n{}{}", command.get_name(), action(command), after.unwrap_or_default())
}

fn action(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    let about = command.get_about().map(|about| format!(": {about}")).unwrap_or_default();
    format!("\n`{usage}`{about}\n{}", table(command.get_arguments().filter(|it| !it.is_global_set())))
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    // The usage line already names what has no flag.
    let says_more = |it: &&Arg| !it.is_positional() || it.get_help().is_some() || !it.get_possible_values().is_empty();
    let rows: String = arguments.filter(|it| it.get_id() != "help").filter(says_more).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| argument | variable | default | |\n|---|---|---|---|\n{rows}") }
}

fn row(argument: &Arg) -> String {
    let code = |text: String| if text.is_empty() { text } else { format!("`{text}`") };
    let takes_value = argument.get_action().takes_values();
    let variable = argument.get_env().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default();
    let defaults = argument.get_default_values().iter().filter(|_| takes_value).map(|it| it.to_string_lossy());
    let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
    let mut default = code(defaults.collect::<Vec<_>>().join(","));
    if let Some((rest, in_words)) = help.clone().split_once(" [default: ") {
        (help, default) = (rest.into(), in_words.trim_end_matches(']').into());
    }
    let choices: Vec<_> = argument.get_possible_values().iter().map(|it| code(it.get_name().into())).collect();
    if takes_value && !choices.is_empty() {
        help = format!("{help} ({})", choices.join(", "));
    }
    format!("| `{argument}` | {} | {default} | {} |\n", code(variable), help.trim().replace('|', "\\|"))
}
