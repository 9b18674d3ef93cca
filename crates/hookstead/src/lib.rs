//! The command line, and the wiring that makes a node out of the other crates. No rule of the relay lives here.

mod client;
mod commands;
pub mod serve;
mod storage;
mod terminal;

use clap::{CommandFactory, Parser};
pub use terminal::harmless;

/// A multi-tenant webhook relay: it verifies each webhook, stores it once, and relays it until your app has it.
#[derive(Parser)]
#[command(name = "hookstead", version)]
pub enum Command {
    /// Run the relay
    Serve(Box<serve::Options>),
    /// Send a correctly signed sample event to an endpoint, or straight to a handler
    Send(commands::send::Options),
    /// Test a webhook handler: do its effects happen once, whatever is sent to it?
    Check(Box<checker::Options>),
    /// On the server: create an operator, or reset one who is locked out
    Operator(commands::operator::Options),
    /// On the server: seal all secrets under the first master key, while the relay runs
    Reseal(storage::Options),
    #[command(flatten)]
    Client(Box<client::Command>),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Serve(options) => serve::run(*options).await,
            Self::Send(options) => commands::send::run(options).await,
            Self::Check(options) => checker::run(*options).await,
            Self::Operator(options) => commands::operator::run(options).await,
            Self::Reseal(options) => commands::reseal::run(options).await,
            Self::Client(command) => command.run().await,
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut Self::command(), "hookstead", &mut std::io::stdout());
                Ok(())
            }
        }
    }
}

/// Requests coming in have their own threads, and so has all else. Together they should not outnumber the cores, or
/// they spend their time waking each other.
pub fn threads_for_each_side() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2))
}
