//! Events to a broker on the same machine, beside events to the HTTP sink. Nothing consumes them, so each broker keeps
//! only the newest.

use std::{
    fs,
    net::TcpListener,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::json;
use tokio::{net::TcpStream, time::sleep};

use crate::{
    load::LARGE,
    rig::Rig,
    throughput::{beside_plain, closely},
};

const KEPT_MESSAGES: usize = 1000;

/// It is killed with its process group when it is dropped.
struct Broker(Child);

impl Broker {
    async fn start(command: &mut Command, port: u16) -> Result<Self> {
        let (broker, started) = (Self(command.process_group(0).stdout(Stdio::null()).spawn()?), Instant::now());
        while TcpStream::connect(("127.0.0.1", port)).await.is_err() {
            ensure!(started.elapsed() < Duration::from_secs(60), "the broker did not start; run tests/programs first");
            sleep(Duration::from_millis(100)).await;
        }
        Ok(broker)
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        let _ = Command::new("kill").args(["-KILL", "--", &format!("-{}", self.0.id())]).status();
        let _ = self.0.wait();
    }
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// Redis keeps its stream in memory, as it does by default.
pub(crate) async fn redis() -> Result<String> {
    let (port, mut command) = (free_port()?, Command::new("redis-server"));
    let _broker =
        Broker::start(command.args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()]), port).await?;
    let settings = json!({"stream": "events", "max_length": KEPT_MESSAGES});
    let destination = json!({"kind": "redis", "url": format!("redis://127.0.0.1:{port}"), "settings": settings});
    beside_plain(&Rig::to_broker(LARGE, destination).await?, LARGE).await
}

/// RabbitMQ confirms a message to a durable queue once it is on disk, and one to a transient queue at once.
pub(crate) async fn rabbitmq() -> Result<String> {
    let (folder, port) = (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?, free_port()?);
    let queue = |name, durable| json!({"name": name, "vhost": "/", "durable": durable, "auto_delete": false, "arguments": {"x-max-length": KEPT_MESSAGES}});
    let definitions = json!({
        "vhosts": [{"name": "/"}],
        "users": [{"name": "guest", "password": "guest", "tags": ""}],
        "permissions": [{"user": "guest", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"}],
        "queues": [queue("durable", true), queue("transient", false)],
    });
    let file = folder.path().join("definitions.json");
    fs::write(&file, definitions.to_string())?;
    let configuration = format!("listeners.tcp.1 = 127.0.0.1:{port}\nload_definitions = {}\n", file.display());
    fs::write(folder.path().join("rabbitmq.conf"), configuration)?;
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/rabbitmq"));
    let _broker =
        Broker::start(command.arg(folder.path()).args([free_port()?, free_port()?].map(|it| it.to_string())), port)
            .await?;

    let mut lines = Vec::new();
    for name in ["durable", "transient"] {
        let (url, settings) = (format!("amqp://127.0.0.1:{port}"), json!({"routing_key": name}));
        let destination = json!({"kind": "amqp", "url": url, "settings": settings});
        let rigs = [Rig::to_broker(LARGE, destination).await?, Rig::plain(LARGE).await?];
        lines.push(format!("{name}: {}", closely(rigs).await?));
    }
    Ok(lines.join("\n"))
}
