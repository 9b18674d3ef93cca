use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let command = hookstead::Command::parse();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(hookstead::threads_for_each_side())
        .enable_all()
        .build();
    match runtime.map_err(anyhow::Error::from).and_then(|runtime| runtime.block_on(command.run())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            format!("error: {error:#}").lines().for_each(|line| eprintln!("{}", hookstead::harmless(line)));
            ExitCode::FAILURE
        }
    }
}
