//! The commands that talk to a running relay through its API.

mod api;
mod bodies;
mod config;
mod events;
mod export;
mod fields;
mod flags;
mod following;
mod jobs;
mod listen;
mod lists;
mod names;
mod providers;
mod publish;
mod receipts;
mod recovery;
mod resources;
mod selection;
pub(crate) mod send;
mod signing;
mod sso;
mod table;
mod trace;
mod transform;
mod usage;

use clap::Subcommand;

use self::{
    api::Api,
    resources::{
        actions::Offered,
        catalogue::{self, Resource},
    },
};

/// A command's own arguments, and how to reach the relay.
#[derive(clap::Args)]
pub struct With<T: clap::Args> {
    #[command(flatten)]
    arguments: T,
    #[command(flatten)]
    connection: api::Options,
}

#[derive(clap::Args)]
pub struct Sub<T: Subcommand> {
    #[command(subcommand)]
    action: T,
}

#[derive(clap::Args)]
pub struct Destination {
    /// A destination's name or id
    #[arg(value_name = "DESTINATION")]
    id: String,
}

#[derive(clap::Args)]
pub struct Delivery {
    /// A delivery's id
    id: String,
}

#[derive(Subcommand)]
pub enum Command {
    /// Inbound URLs
    Endpoints(With<Sub<Offered>>),
    /// The senders that are known by name, or how to connect one
    Providers(With<providers::Options>),
    /// The apps, queues and buckets that get events
    Destinations(With<Sub<Offered>>),
    /// The endpoints, destinations and alert channels, as one YAML file
    Config(With<Sub<config::Action>>),
    /// Write a script that reshapes events
    Transform(With<Sub<transform::Action>>),
    /// Send an event of your own to your destinations
    Publish(With<publish::Options>),
    /// Find, show and follow events
    Events(With<Sub<events::Action>>),
    /// Where an event went, what was sent and what came back, for every attempt
    Trace(With<trace::Options>),
    /// Events on their way to a destination
    Deliveries(With<Sub<Offered>>),
    /// Each try of one delivery, with what the app answered
    Attempts(With<Delivery>),
    /// Repeats of events that were kept because their bodies differ
    Duplicates(With<Sub<resources::DuplicateAction>>),
    /// Requests that failed verification
    Rejections(With<Sub<resources::RejectionAction>>),
    /// Verify an endpoint's rejections again, and deliver those that pass
    RetryRejections(With<jobs::RetryRejections>),
    /// Whether an endpoint has missed anything: when its provider was last asked, how far back, and what was found
    Recovery(With<recovery::Endpoint>),
    /// Ask an endpoint's provider now for events that never came
    Recover(With<recovery::Recover>),
    /// What has gone wrong
    Alerts(With<Sub<Offered>>),
    /// Where alerts are sent
    AlertChannels(With<Sub<Offered>>),
    /// Replays, retries, cancellations and erasures
    Jobs(With<Sub<Offered>>),
    /// Hold a destination's events
    Pause(With<Destination>),
    /// Send a destination's events again, those that waited first
    Resume(With<Destination>),
    /// Deliver stored events again
    Replay(With<jobs::Replay>),
    /// Make a destination's whole backlog due now, without spending a retry
    Retry(With<jobs::Retry>),
    /// Cancel pending deliveries
    Cancel(With<jobs::Cancel>),
    /// Erase the contents of events, or every mention of a text
    Erase(With<jobs::Erase>),
    /// Apply erasures again after a restore
    Receipts(With<Sub<receipts::Action>>),
    /// Write events with their bodies, deliveries and attempts as JSON lines
    Export(With<export::Export>),
    /// Forward events to an app that has no public URL
    Listen(With<listen::Options>),
    /// What has been used, by day or for a month's bill
    Usage(With<usage::Options>),
    /// Who did what
    AuditLog(With<Sub<Offered>>),
    /// The account's API keys
    ApiKeys(With<Sub<Offered>>),
    /// The people in the account
    Members(With<Sub<Offered>>),
    /// The account's identity provider, for single sign-on
    Sso(With<Sub<sso::Action>>),
    /// For operators: open invitations to become an operator
    OperatorInvitations(With<Sub<Offered>>),
    /// For operators: accounts
    Accounts(With<Sub<Offered>>),
    /// For operators: plans
    Plans(With<Sub<Offered>>),
    /// For operators: the people of all accounts
    Users(With<Sub<Offered>>),
    /// For operators: the alerts of all accounts
    AllAlerts(With<Sub<Offered>>),
    /// For operators: the destinations of all accounts, with their health
    AllDestinations(With<Sub<Offered>>),
    /// For operators: the channels that get every account's alerts
    OnCall(With<Sub<Offered>>),
    /// For operators: replays, retries and erasures across accounts
    JobGroups(With<Sub<resources::JobGroupAction>>),
}

impl<T: clap::Args> With<T> {
    async fn run(self, run: impl AsyncFnOnce(&Api, T) -> anyhow::Result<()>) -> anyhow::Result<()> {
        run(&names::connect(self.connection).await?, self.arguments).await.map_err(flags::named_as_in::<T>)
    }
}

impl With<Sub<Offered>> {
    async fn on(self, resource: &Resource) -> anyhow::Result<()> {
        self.run(async |api, sub| resource.run(api, sub.action.0).await).await
    }
}

impl Command {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Endpoints(with) => with.on(&catalogue::ENDPOINTS).await,
            Self::Destinations(with) => with.on(&catalogue::DESTINATIONS).await,
            Self::Deliveries(with) => with.on(&catalogue::DELIVERIES).await,
            Self::Rejections(with) => with.run(async |api, sub| resources::on_rejections(api, sub.action).await).await,
            Self::Alerts(with) => with.on(&catalogue::ALERTS).await,
            Self::AlertChannels(with) => with.on(&catalogue::ALERT_CHANNELS).await,
            Self::Jobs(with) => with.on(&catalogue::JOBS).await,
            Self::ApiKeys(with) => with.on(&catalogue::API_KEYS).await,
            Self::Members(with) => with.run(async |api, sub| resources::on_members(api, sub.action.0).await).await,
            Self::OperatorInvitations(with) => with.on(&catalogue::OPERATOR_INVITATIONS).await,
            Self::Accounts(with) => with.on(&catalogue::ACCOUNTS).await,
            Self::Plans(with) => with.on(&catalogue::PLANS).await,
            Self::AuditLog(with) => with.on(&catalogue::AUDIT_LOG).await,
            Self::Users(with) => with.on(&catalogue::USERS).await,
            Self::AllAlerts(with) => with.on(&catalogue::ALL_ALERTS).await,
            Self::AllDestinations(with) => with.on(&catalogue::ALL_DESTINATIONS).await,
            Self::OnCall(with) => with.on(&catalogue::ON_CALL).await,
            Self::JobGroups(with) => with.run(async |api, sub| resources::on_job_groups(api, sub.action).await).await,
            Self::Receipts(with) => with.run(async |api, sub| receipts::run(api, sub.action).await).await,
            Self::Retry(with) => with.run(jobs::retry).await,
            Self::Trace(with) => with.run(trace::run).await,
            Self::Usage(with) => with.run(usage::run).await,
            Self::Events(with) => with.run(async |api, sub| events::run(api, sub.action).await).await,
            Self::Config(with) => with.run(async |api, sub| config::run(api, sub.action).await).await,
            Self::Sso(with) => with.run(async |api, sub| sso::run(api, sub.action).await).await,
            Self::Transform(with) => with.run(async |api, sub| transform::run(api, sub.action).await).await,
            Self::Duplicates(with) => with.run(async |api, sub| resources::on_duplicates(api, sub.action).await).await,
            Self::Attempts(with) => with.run(async |api, it| resources::list_attempts(api, &it.id).await).await,
            Self::Pause(with) => with.run(async |api, it| resources::set_paused(api, &it.id, true).await).await,
            Self::Resume(with) => with.run(async |api, it| resources::set_paused(api, &it.id, false).await).await,
            Self::Replay(with) => with.run(jobs::replay).await,
            Self::Cancel(with) => with.run(jobs::cancel).await,
            Self::Erase(with) => with.run(jobs::erase).await,
            Self::RetryRejections(with) => with.run(jobs::retry_rejections).await,
            Self::Recovery(with) => with.run(recovery::show).await,
            Self::Recover(with) => with.run(recovery::recover).await,
            Self::Providers(with) => with.run(providers::run).await,
            Self::Publish(with) => with.run(publish::run).await,
            Self::Export(with) => with.run(export::run).await,
            Self::Listen(with) => with.run(listen::run).await,
        }
    }
}
