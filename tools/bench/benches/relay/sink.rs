use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use parking_lot::{Mutex, MutexGuard};
use tokio::net::TcpSocket;

use crate::{http::Wire, load::EPOCH};

#[derive(Default)]
pub(crate) struct Tally {
    /// Of distinct events, so that a repeat does not count.
    pub(crate) count: usize,
    /// By the serial number in their ids.
    has_arrived: Vec<bool>,
    delays: Vec<Duration>,
}

impl Tally {
    fn note(&mut self, id: &str) -> Option<()> {
        let mut numbers = id.split('-').skip(1).map(|number| number.parse::<usize>().ok());
        let (serial, due_micros) = (numbers.next()??, numbers.next()??);
        self.has_arrived.resize(self.has_arrived.len().max(serial + 1), false);
        self.count += usize::from(!std::mem::replace(&mut self.has_arrived[serial], true));
        self.delays.push(EPOCH.elapsed().saturating_sub(Duration::from_micros(due_micros as u64)));
        Some(())
    }
}

#[derive(Clone)]
pub(crate) struct Sink {
    pub(crate) url: String,
    tally: Arc<Mutex<Tally>>,
}

impl Sink {
    pub(crate) fn start(answers: bool) -> anyhow::Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let listener = socket.listen(4096)?;
        let sink = Self { url: format!("http://{}/", listener.local_addr()?), tally: Arc::default() };
        let shared = sink.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let sink = shared.clone();
                tokio::spawn(async move { sink.serve(Wire::new(stream)?, answers).await });
            }
        });
        Ok(sink)
    }

    async fn serve(&self, mut wire: Wire, answers: bool) -> anyhow::Result<()> {
        loop {
            let request = wire.read().await?;
            let last_value = || str::from_utf8(request.body.rsplit(|&byte| byte == b'"').nth(1)?).ok();
            let id = request.header("x-github-delivery").or_else(last_value);
            id.and_then(|id| self.tally().note(id)).context("not one of the load's")?;
            if answers {
                wire.write(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await?;
            }
        }
    }

    pub(crate) fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock()
    }

    pub(crate) fn take_delays(&self) -> Vec<Duration> {
        std::mem::take(&mut self.tally().delays)
    }

    pub(crate) async fn gets(&self, count: usize) -> anyhow::Result<()> {
        let started = Instant::now();
        while self.tally().count < count {
            ensure!(started.elapsed() < Duration::from_secs(300), "only {} of {count} arrived", self.tally().count);
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        Ok(())
    }
}
