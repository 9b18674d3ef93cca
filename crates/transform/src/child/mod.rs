//! What runs in a child process. It confines itself before it reads any script.

#[cfg_attr(target_os = "linux", path = "confinement_linux.rs")]
mod confinement;
mod engine;
mod event;
mod json;

use std::{
    io::{self, Read, Write},
    process::ExitCode,
};

use nix::sys::signal::Signal;
use rquickjs::{Context, Runtime};
use serde::{Serialize, de::DeserializeOwned};

use self::engine::Engine;
use crate::{
    limits::Limits,
    protocol::{Request, Response, decode, encode},
};

/// The first argument that makes the binary a child.
pub const ARGUMENT: &str = "run-scripts";

/// The kernel ends the process with this when its time is up. The engine's own interrupt would miss a loop in native
/// code, such as `indexOf` on an object with a huge `length`.
pub(crate) const TIME_IS_UP: Signal = Signal::SIGPROF;

/// The main thread has several times as much.
const STACK_BYTES: usize = 1 << 20;

/// Serves the parent until it closes the pipe.
pub fn run() -> ExitCode {
    if serve().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn serve() -> io::Result<()> {
    let limits: Limits = receive()?;
    if limits.only_when_idle {
        confinement::run_only_when_idle();
    }
    let _ = rustix::process::nice(limits.niceness);
    let mut timer = match confinement::enter() {
        Ok(timer) => timer,
        Err(error) => return send(&Err::<(), _>(error.to_string())),
    };
    let runtime = Runtime::new().map_err(io::Error::other)?;
    runtime.set_memory_limit(limits.memory);
    runtime.set_max_stack_size(STACK_BYTES);
    Context::full(&runtime).map_err(io::Error::other)?.with(|context| {
        let mut engine = Engine::new(context, limits).map_err(io::Error::other)?;
        send(&Ok::<_, String>(()))?;
        loop {
            let (Request { scripts, tasks }, mut response) = (receive()?, Response::default());
            timer.start(limits.time)?;
            for (script, task) in tasks {
                response.answers.push(engine.answer(&scripts[script], &task));
                response.is_spent = engine.is_spent();
                if response.is_spent {
                    break;
                }
            }
            timer.stop()?;
            send(&response)?;
        }
    })
}

fn receive<T: DeserializeOwned>() -> io::Result<T> {
    let mut length = [0; 4];
    io::stdin().read_exact(&mut length)?;
    let mut bytes = vec![0; u32::from_be_bytes(length) as usize];
    io::stdin().read_exact(&mut bytes)?;
    decode(&bytes)
}

fn send(message: &impl Serialize) -> io::Result<()> {
    io::stdout().write_all(&encode(message)?)?;
    io::stdout().flush()
}
