//! One child process, as its parent sees it. Dropping it kills it.

use std::{io, os::unix::process::ExitStatusExt, path::Path, process::Stdio, time::Duration};

use serde::{Serialize, de::DeserializeOwned};
use telemetry::metrics;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{Child, ChildStdin, ChildStdout, Command},
    task::spawn_blocking,
    time::timeout,
};

use crate::{
    Failure, child,
    limits::{Limits, MOST_OTHER_BYTES},
    protocol::{Request, Response, decode, encode},
    spare_processor::SpareProcessor,
};

/// The child ends itself when it has used its processor time. This is for one that has broken out of the engine, and for
/// systems other than Linux, where it has no such timer.
const WALL_CLOCK_LIMIT: Duration = Duration::from_secs(if cfg!(target_os = "linux") { 20 } else { 2 });

/// What the pipe to the child is asked to hold. Where the system refuses, batches only take a little longer.
pub(crate) const PIPE_BYTES: usize = 256 << 10;

pub(crate) struct Process {
    child: Child,
    input: ChildStdin,
    output: ChildStdout,
    pub(crate) limits: Limits,
}

impl Process {
    pub(crate) async fn start(program: &Path, limits: Limits) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg0("hookstead").arg(child::ARGUMENT).env_clear().current_dir("/").kill_on_drop(true);
        // In a group of its own it does not get the Ctrl-C that asks the node to finish what is in flight.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Spawning blocks until the program has been loaded, which would hold up every delivery on this thread.
        let spawn = move || command.spawn().map(|child| (spare_processor(&child, limits), child));
        let (_processor, mut child) = spawn_blocking(spawn).await??;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        #[cfg(target_os = "linux")]
        let _ = nix::fcntl::fcntl(&input, nix::fcntl::FcntlArg::F_SETPIPE_SZ(PIPE_BYTES as i32));
        metrics::script_process_started();
        let mut process = Self { child, input, output, limits };
        let confined: Result<(), String> =
            timeout(WALL_CLOCK_LIMIT, process.exchange(&limits, MOST_OTHER_BYTES)).await??;
        confined.map_err(|why| io::Error::other(format!("a script's process could not confine itself: {why}")))?;
        Ok(process)
    }

    /// After a failure the process is of no further use.
    pub(crate) async fn ask(&mut self, request: &Request) -> Result<Response, Failure> {
        let _processor = spare_processor(&self.child, self.limits);
        let allowance = self.limits.growth + MOST_OTHER_BYTES;
        let most_bytes = request.tasks.iter().map(|(_, task)| task.body_bytes() + allowance).sum();
        match timeout(WALL_CLOCK_LIMIT, self.exchange::<Response>(request, most_bytes)).await {
            Ok(Ok(response)) if (1..=request.tasks.len()).contains(&response.answers.len()) => Ok(response),
            Ok(_) => Err(self.cause_of_death().await),
            Err(_) => Err(Failure::TimeLimit),
        }
    }

    async fn exchange<T: DeserializeOwned>(&mut self, message: &impl Serialize, most_bytes: usize) -> io::Result<T> {
        self.input.write_all(&encode(message)?).await?;
        let length = self.output.read_u32().await? as usize;
        if length > most_bytes {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut bytes = vec![0; length];
        self.output.read_exact(&mut bytes).await?;
        decode(&bytes)
    }

    /// A process that is already dying keeps the signal that it is dying of.
    async fn cause_of_death(&mut self) -> Failure {
        let _ = self.child.start_kill();
        let signal = self.child.wait().await.ok().and_then(|status| status.signal());
        if signal == Some(child::TIME_IS_UP as i32) { Failure::TimeLimit } else { Failure::Crashed }
    }
}

fn spare_processor(child: &Child, limits: Limits) -> Option<SpareProcessor> {
    child.id().filter(|_| limits.only_when_idle).and_then(SpareProcessor::give_to)
}
