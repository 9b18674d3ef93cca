//! The resources that are listed, shown, created, changed and deleted alike. Their fields are the API's.

pub(super) mod actions;
pub(super) mod catalogue;

use anyhow::{bail, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use self::{
    actions::{Action, Offered},
    catalogue::{
        ALERT_CHANNELS, API_KEYS, DELIVERIES, DESTINATIONS, DUPLICATES, JOB_GROUPS, MEMBERS, ON_CALL, REJECTIONS,
        Resource,
    },
};
use super::{
    api::{Api, Refusal},
    bodies,
    fields::{advice, object, query},
    lists::{Length, Pages},
    names,
    table::plain,
};
use crate::terminal::remark;

#[derive(clap::Subcommand)]
pub enum DuplicateAction {
    #[command(flatten)]
    Common(Offered),
    /// Its exact bytes, or in a terminal its text
    Body { id: String },
}

#[derive(clap::Subcommand)]
pub enum RejectionAction {
    #[command(flatten)]
    Common(Offered),
    /// Delete all of an endpoint's, without asking
    Clear {
        /// An endpoint's name or id
        endpoint: String,
    },
}

#[derive(clap::Subcommand)]
pub enum JobGroupAction {
    #[command(flatten)]
    Common(Offered),
    /// Its job in each account, except those that are done and have found nothing
    Jobs {
        id: String,
        #[command(flatten)]
        length: Length,
    },
}

impl Resource {
    async fn path_of(&self, api: &Api, typed: &str) -> anyhow::Result<String> {
        if let Some(kind) = names::KINDS.iter().find(|kind| kind.path == self.path) {
            return Ok(format!("{}/{}", self.path, api.id_of(kind, typed).await?));
        }
        // A URL drops a part that is only dots, and the request would then go to the whole list.
        let is_dots = typed.trim().chars().all(|c| c == '.');
        ensure!(!typed.contains(['/', '?', '#', '%', '\\']) && !is_dots, "{typed:?} is not an id");
        Ok(format!("{}/{}", self.path, typed.trim()))
    }

    pub(super) async fn run(&self, api: &Api, action: Action) -> anyhow::Result<()> {
        let is_test = matches!(&action, Action::Do { action, .. } if action == "test");
        let (method, path, input) = match action {
            Action::List { filters, length } => {
                let pages = Pages::new(api, self.path, api.resolve(query(filters)?).await?);
                return pages.print(self.columns, length, self.usual_rows).await;
            }
            Action::Show { id } => (Method::GET, self.path_of(api, &id).await?, Value::Null),
            Action::Create { fields } => (Method::POST, self.path.to_owned(), object(fields)?),
            Action::Update { id, fields } => (Method::PATCH, self.path_of(api, &id).await?, object(fields)?),
            Action::Delete { id, fields } => (Method::DELETE, self.path_of(api, &id).await?, query(fields)?),
            Action::Do { action, id, fields } => {
                (Method::POST, format!("{}/{action}", self.path_of(api, &id).await?), object(fields)?)
            }
        };
        let mut input = api.resolve(input).await?;
        if is_test && [ALERT_CHANNELS.path, ON_CALL.path].contains(&self.path) && input["wait"].is_null() {
            // Without `wait` the message is only queued, and the answer cannot say whether it arrived.
            input["wait"] = true.into();
        }
        let with_advice = |error: anyhow::Error| match error.downcast_ref().and_then(|Refusal(it)| advice(&input, it)) {
            Some(advice) => error.context(advice),
            None => error,
        };
        let reply = api.call(method, &path, &input).await.map_err(with_advice)?;
        api.print_one(&reply);
        if is_test && self.path == DESTINATIONS.path { must_have_arrived(&reply) } else { Ok(()) }
    }
}

/// The API answers 200 with the attempt, whatever the app made of it.
fn must_have_arrived(attempt: &Value) -> anyhow::Result<()> {
    match attempt["response_status"].as_u64() {
        // A broker that does not speak HTTP answers with no status.
        None | Some(200..300) if attempt["error"].is_null() => Ok(()),
        Some(status) if attempt["error"].is_null() => bail!("the test failed: the app answered {status}"),
        _ => bail!("the test failed: {}", plain(&attempt["error_detail"])),
    }
}

pub(super) async fn on_duplicates(api: &Api, action: DuplicateAction) -> anyhow::Result<()> {
    match action {
        DuplicateAction::Common(Offered(action)) => DUPLICATES.run(api, action).await,
        DuplicateAction::Body { id } => bodies::print(api, &DUPLICATES.path_of(api, &id).await?).await,
    }
}

pub(super) async fn on_rejections(api: &Api, action: RejectionAction) -> anyhow::Result<()> {
    match action {
        RejectionAction::Common(Offered(action)) => REJECTIONS.run(api, action).await,
        RejectionAction::Clear { endpoint } => api
            .call(Method::DELETE, REJECTIONS.path, &api.resolve(json!({"endpoint_id": endpoint})).await?)
            .await
            .map(drop),
    }
}

pub(super) async fn on_job_groups(api: &Api, action: JobGroupAction) -> anyhow::Result<()> {
    match action {
        JobGroupAction::Common(Offered(action)) => JOB_GROUPS.run(api, action).await,
        JobGroupAction::Jobs { id, length } => {
            let path = format!("{}/jobs", JOB_GROUPS.path_of(api, &id).await?);
            let columns = ["account_id", "account_name", "id", "status", "held", "matched", "processed"];
            Pages::new(api, &path, json!({})).print(&columns, length, usize::MAX).await
        }
    }
}

/// The API answers a removal with no body, so the member's keys are listed beforehand.
pub(super) async fn on_members(api: &Api, action: Action) -> anyhow::Result<()> {
    let Action::Delete { id, fields } = action else { return MEMBERS.run(api, action).await };
    let (path, removal) = (MEMBERS.path_of(api, &id).await?, query(fields)?);
    let made_by_them = api.list(API_KEYS.path, json!({"created_by": path.rsplit('/').next()}), usize::MAX).await?;
    api.print_one(&api.call(Method::DELETE, &path, &removal).await?);
    let fate = if plain(&removal["keep_keys"]) == "true" { "Kept" } else { "Revoked" };
    for key in made_by_them {
        remark(format!("{fate} their API key {} ({}).", plain(&key["id"]), plain(&key["name"])));
    }
    Ok(())
}

pub(super) async fn set_paused(api: &Api, id: &str, paused: bool) -> anyhow::Result<()> {
    let path = DESTINATIONS.path_of(api, id).await?;
    api.call(Method::PATCH, &path, &json!({ "paused": paused })).await?;
    api.print_one(&api.get(&path).await?);
    Ok(())
}

pub(super) async fn list_attempts(api: &Api, delivery: &str) -> anyhow::Result<()> {
    let attempts =
        api.list(&format!("{}/attempts", DELIVERIES.path_of(api, delivery).await?), json!({}), usize::MAX).await?;
    api.print_rows(
        &["number", "trigger", "started_at", "duration_ms", "response_status", "error", "response_body"],
        &attempts,
    );
    Ok(())
}
