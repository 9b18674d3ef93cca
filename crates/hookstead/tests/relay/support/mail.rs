use std::{
    fs,
    process::{Child, Command, Stdio},
};

use tempfile::NamedTempFile;

use super::{Value, eventually};

/// Prints its port, and then each letter as a line of JSON. It ends with its input.
const SERVER: &str = r#"
import asyncio, email, email.policy, json, sys
from aiosmtpd.smtp import SMTP

class Printer:
    async def handle_DATA(self, server, session, envelope):
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        print(json.dumps({"to": envelope.rcpt_tos, "subject": letter["subject"], "text": letter.get_content()}), flush=True)
        return "250 OK"

async def main():
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(Printer(), hostname="localhost"), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)

asyncio.run(main())
"#;

pub(crate) struct MailServer {
    pub(crate) url: String,
    output: NamedTempFile,
    _process: Child,
}

impl MailServer {
    pub(crate) async fn start() -> Self {
        let (output, python) =
            (NamedTempFile::new().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/python/bin/python"));
        let process =
            Command::new(python).args(["-c", SERVER]).stdin(Stdio::piped()).stdout(output.reopen().unwrap()).spawn();
        let process = process.expect("tests/run installs aiosmtpd");
        let port = eventually("the mail server", async || {
            Some(fs::read_to_string(&output).ok()?.split_once('\n')?.0.to_owned())
        })
        .await;
        Self { url: format!("smtp://127.0.0.1:{port}"), output, _process: process }
    }

    /// All letters so far, once there are at least this many.
    pub(crate) async fn gets(&self, count: usize) -> Vec<Value> {
        let letters = || {
            fs::read_to_string(&self.output)
                .unwrap()
                .lines()
                .skip(1)
                .filter_map(|line| serde_json::from_str(line).ok())
                .collect()
        };
        eventually("mail", async || Some(letters()).filter(|letters: &Vec<_>| letters.len() >= count)).await
    }
}
