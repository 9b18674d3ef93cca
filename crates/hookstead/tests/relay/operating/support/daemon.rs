use std::{
    env, fs,
    net::{SocketAddr, TcpListener},
    process::Command,
};

use tempfile::TempDir;
use tokio::net::TcpStream;

use crate::support::{Launch, Node, until};

/// For a program that cannot be told to take any free port. No other test binds this loopback address.
pub(crate) fn unused_address() -> SocketAddr {
    TcpListener::bind(format!("127.77.{}.{}:0", fastrand::u8(..), fastrand::u8(1..255))).unwrap().local_addr().unwrap()
}

/// A server of one process, which ends with this value.
pub(crate) struct Daemon {
    pub(crate) process: Node,
    _folder: TempDir,
}

impl Daemon {
    /// It is run with `-c` and the configuration, in which `$FOLDER` is a folder of its own.
    pub(crate) async fn start(program: &str, flags: &[&str], configuration: &str, address: SocketAddr) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("configuration");
        fs::write(&file, configuration.replace("$FOLDER", folder.path().to_str().unwrap())).unwrap();
        let mut command = Command::new(program);
        command.args(flags).arg("-c").arg(file).env("PATH", env::var("PATH").unwrap() + ":/usr/sbin");
        let process = Launch { command }.spawn();
        until(&format!("{program} to listen"), async || TcpStream::connect(address).await.is_ok()).await;
        Self { process, _folder: folder }
    }
}
