//! The command line, and the wiring that makes a node out of the other crates. No rule of the relay lives here.

mod client;
mod commands;
mod local_http;
mod location;
pub mod serve;
mod signals;
mod storage;
mod terminal;

use std::path::PathBuf;

use anyhow::Context;
use clap::{CommandFactory, Parser};
pub use terminal::harmless;

/// A multi-tenant webhook relay: it verifies each webhook, stores it once, and relays it until your app has it.
#[derive(Parser)]
#[command(name = "hookstead", version)]
pub enum Command {
    /// Run the relay
    Serve(Box<serve::Options>),
    /// Send a correctly signed sample event to an endpoint, or straight to a handler
    Send(Box<client::send::Options>),
    /// Test a webhook handler: do its effects happen once, whatever is sent to it?
    Check(Box<checker::Options>),
    /// On the server: check the database, the master key, the clock, the disk, the spool and the public URL
    Doctor(commands::doctor::Options),
    /// On the server: write the whole installation to one file, while the relay runs. Or verify such a file
    Backup(commands::backup::Options),
    /// On the server: fill a new data directory, or a database that Hookstead has not used, from a backup
    Restore(commands::restore::Options),
    /// On the server: create an operator, or reset one who is locked out
    Operator(commands::operator::Options),
    /// On the server: seal all secrets under the first master key, while the relay runs
    Reseal(storage::Options),
    /// On the server: change how the database is laid out
    #[command(subcommand)]
    Database(commands::database::Command),
    /// On the server: see or empty the spool that a node has left
    #[command(subcommand)]
    Spool(commands::spool::Command),
    #[command(flatten)]
    Client(Box<client::Command>),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command into a folder
    #[command(hide = true)]
    ManPages { folder: PathBuf },
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Serve(options) => serve::run(*options).await,
            Self::Send(options) => client::send::run(*options).await,
            Self::Check(options) => checker::run(*options).await,
            Self::Doctor(options) => commands::doctor::run(options).await,
            Self::Backup(options) => commands::backup::run(options).await,
            Self::Restore(options) => commands::restore::run(options).await,
            Self::Operator(options) => commands::operator::run(options).await,
            Self::Reseal(options) => commands::reseal::run(options).await,
            Self::Database(command) => command.run().await,
            Self::Spool(command) => command.run().await,
            Self::Client(command) => command.run().await,
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut Self::command(), "hookstead", &mut std::io::stdout());
                Ok(())
            }
            Self::ManPages { folder } => clap_mangen::generate_to(Self::command(), &folder)
                .with_context(|| format!("could not write to {}", folder.display())),
        }
    }
}
