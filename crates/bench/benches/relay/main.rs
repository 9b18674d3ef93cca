//! Measures the release binary with its embedded PostgreSQL, fsync on, everything on loopback. `scripts/bench` builds
//! both and runs the scenarios that it is given, or all. The load and the sink share this process's one thread.

mod http;
mod load;
mod scenarios;
mod server;
mod sink;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let asked: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let names = if asked.is_empty() { scenarios::NAMES.map(String::from).into() } else { asked };
    for name in names {
        println!("{name:<12} {}", scenarios::run(&name).await?);
    }
    Ok(())
}
