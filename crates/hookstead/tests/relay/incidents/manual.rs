//! Runs the commands of a page of the manual, one block after another.

use std::{collections::VecDeque, env, fs, path::Path, process::Command, thread};

use tempfile::TempDir;

use crate::support::*;

pub(super) struct Manual {
    blocks: VecDeque<String>,
    pub(super) folder: TempDir,
}

impl Manual {
    pub(super) fn page(name: &str) -> Self {
        let page = fs::read_to_string(format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let blocks = page.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap().to_owned());
        Self { blocks: blocks.collect(), folder: tempfile::tempdir().unwrap() }
    }

    /// Runs the next block with this client's key, and returns what it printed. It must succeed.
    pub(super) async fn next(&mut self, client: &Client, variables: &[(&str, &str)]) -> String {
        let block = self.blocks.pop_front().unwrap();
        let (succeeded, output) = self.shell(client, &block, variables).finish().await;
        assert!(succeeded, "{block}{output}");
        output
    }

    pub(super) fn shell(&self, client: &Client, script: &str, variables: &[(&str, &str)]) -> Launch {
        let binaries = Path::new(env!("CARGO_BIN_EXE_hookstead")).parent().unwrap();
        let mut command = Command::new("bash");
        command.args(["-euo", "pipefail", "-c", script]).current_dir(&self.folder).envs(variables.iter().copied());
        command.envs(client.command("").command.get_envs().map(|(name, value)| (name, value.unwrap())));
        Launch { command }.env("PATH", &format!("{}:{}", binaries.display(), env::var("PATH").unwrap()))
    }

    pub(super) fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }
}

impl Drop for Manual {
    fn drop(&mut self) {
        assert!(thread::panicking() || self.blocks.is_empty(), "these were not run: {:?}", self.blocks);
    }
}
