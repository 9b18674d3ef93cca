//! A resource's subcommands and their help. Both come from the API's own description, so a command exists only where its
//! route does.

use clap::{ArgMatches, Command, FromArgMatches, Subcommand, builder::PossibleValue};
use serde_json::Value;

use super::catalogue;
use crate::client::{fields::Field, lists::Length};

#[derive(Subcommand)]
pub(crate) enum Action {
    /// Newest first
    List {
        /// As name=value
        filters: Vec<Field>,
        #[command(flatten)]
        length: Length,
    },
    /// One, with all its fields
    Show {
        #[arg(value_name = "NAME_OR_ID")]
        id: String,
    },
    /// From its fields: name=Billing for text, max_concurrency:=8 for JSON, tls.ca@ca.pem for a file
    Create { fields: Vec<Field> },
    /// Changes only the fields that are given
    Update {
        #[arg(value_name = "NAME_OR_ID")]
        id: String,
        fields: Vec<Field>,
    },
    /// Without asking
    Delete {
        #[arg(value_name = "NAME_OR_ID")]
        id: String,
        fields: Vec<Field>,
    },
    /// Another action
    Do {
        action: String,
        #[arg(value_name = "NAME_OR_ID")]
        id: String,
        fields: Vec<Field>,
    },
}

/// An action that the resource has.
pub struct Offered(pub(crate) Action);

impl FromArgMatches for Offered {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Action::from_arg_matches(matches).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.update_from_arg_matches(matches)
    }
}

impl Subcommand for Offered {
    /// This is put off until the resource is named, since the API's description takes some milliseconds to make.
    fn augment_subcommands(command: Command) -> Command {
        command.defer(with_offered_actions)
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Action::has_subcommand(name)
    }
}

fn with_offered_actions(command: Command) -> Command {
    let Some(resource) = catalogue::ALL.iter().find(|it| it.command == command.get_name()) else { return command };
    let paths = &api::document()["paths"];
    let item = format!("{}/{{{}}}", resource.path, if resource.command == "plans" { "name" } else { "id" });
    let all = Action::augment_subcommands(Command::new(""));
    command.subcommands(all.get_subcommands().cloned().filter_map(|action| {
        let operation = match action.get_name() {
            "list" => &paths[resource.path]["get"],
            "create" => &paths[resource.path]["post"],
            "show" => &paths[&item]["get"],
            "update" => &paths[&item]["patch"],
            "delete" => &paths[&item]["delete"],
            _ => return with_other_actions(action, &item),
        };
        operation.is_object().then(|| described(action, fields_of("Fields", operation)))
    }))
}

fn described(command: Command, help: String) -> Command {
    if help.is_empty() { command } else { command.after_help(help.trim_end().to_owned()) }
}

fn with_other_actions(command: Command, item: &str) -> Option<Command> {
    let paths = api::document()["paths"].as_object().into_iter().flatten();
    let actions = paths.filter_map(|(path, it)| Some((path.strip_prefix(item)?.strip_prefix('/')?, it.get("post")?)));
    let actions: Vec<_> = actions.collect();
    let names: Vec<_> = actions.iter().map(|(name, _)| *name).collect();
    let values =
        actions.iter().map(|(name, it)| PossibleValue::new(name).help(it["summary"].as_str().unwrap_or_default()));
    let command = command.about(format!("Another action: {}", names.join(", ")));
    let command = command
        .mut_args(|it| if it.get_id() == "action" { it.value_parser(values.clone().collect::<Vec<_>>()) } else { it });
    let help = actions.iter().map(|(name, operation)| fields_of(&format!("Fields of {name}"), operation));
    (!actions.is_empty()).then(|| described(command, help.collect()))
}

/// The schema that a reference, or a choice between null and one other, stands for.
fn resolved(schema: &Value) -> &Value {
    let choices: Vec<_> = schema["oneOf"].as_array().into_iter().flatten().filter(|it| it["type"] != "null").collect();
    match (schema["$ref"].as_str().and_then(|name| api::document().pointer(name.trim_start_matches('#'))), &choices[..])
    {
        (Some(named), _) => resolved(named),
        (None, [only]) => resolved(only),
        _ => schema,
    }
}

/// The fields of an operation's body or query, a few lines each.
fn fields_of(heading: &str, operation: &Value) -> String {
    let body = resolved(&operation["requestBody"]["content"]["application/json"]["schema"]);
    let is_required = |name: &str| body["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
    let in_body = body["properties"].as_object().into_iter().flatten();
    let in_body = in_body.map(|(name, schema)| field(name, schema, &schema["description"], is_required(name)));
    let in_query = operation["parameters"].as_array().into_iter().flatten().filter(|it| it["in"] == "query");
    let in_query = in_query.filter_map(|it| {
        let name = it["name"].as_str().filter(|name| !["limit", "cursor"].contains(name))?;
        Some(field(name, &it["schema"], &it["description"], it["required"] == true))
    });
    let mut fields: Vec<_> = in_body.chain(in_query).collect();
    fields.sort_by_key(|field| !field.contains("(required)"));
    if fields.is_empty() { String::new() } else { format!("{heading}:\n{}\n", fields.concat()) }
}

fn field(name: &str, schema: &Value, description: &Value, is_required: bool) -> String {
    let kind = resolved(schema);
    let words: Vec<_> = kind["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let form = match kind["type"].as_str().or(kind["type"][0].as_str()) {
        _ if (1..=8).contains(&words.len()) => format!("={}", words.join("|")),
        Some("string") => "=TEXT".to_owned(),
        Some("boolean") => ":=true|false".to_owned(),
        Some("integer" | "number") => ":=NUMBER".to_owned(),
        Some("array") => ":=[…]".to_owned(),
        _ => ":=JSON".to_owned(),
    };
    let inner: Vec<_> =
        kind["properties"].as_object().into_iter().flatten().map(|(inner, _)| format!("{name}.{inner}")).collect();
    let inner = (!inner.is_empty()).then(|| format!("Or one by one: {}", inner.join(", ")));
    let in_choice = schema["oneOf"].as_array().into_iter().flatten().map(|it| &it["description"]);
    let description = [description].into_iter().chain(in_choice).chain([&kind["description"]]).find_map(Value::as_str);
    let notes =
        description.into_iter().flat_map(str::lines).chain(inner.as_deref()).map(|line| format!("      {line}\n"));
    format!("  {name}{form}{}\n{}", if is_required { " (required)" } else { "" }, notes.collect::<String>())
}
