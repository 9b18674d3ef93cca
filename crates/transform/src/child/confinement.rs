//! Outside Linux there is no filter for system calls, and the parent alone limits the time. The engine still gives a script
//! no way to reach files or the network.

use std::{io, time::Duration};

use nix::sys::resource::{Resource, setrlimit};

pub(super) struct CpuTimer;

impl CpuTimer {
    pub(super) fn start(&mut self, _: Duration) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn stop(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn enter() -> io::Result<CpuTimer> {
    for resource in [Resource::RLIMIT_CORE, Resource::RLIMIT_FSIZE, Resource::RLIMIT_NOFILE] {
        setrlimit(resource, 0, 0)?;
    }
    Ok(CpuTimer)
}

pub(super) fn run_only_when_idle() {}
