use std::{
    collections::HashSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::ensure;
use tokio::net::TcpSocket;

use crate::{http::Wire, load::EPOCH};

#[derive(Default)]
pub(crate) struct Tally {
    /// Distinct, so that a repeat does not count.
    pub(crate) events: HashSet<String>,
    pub(crate) delays: Vec<Duration>,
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
            let due = request.header("x-github-delivery").and_then(|id| id.split_once('-')?.1.parse().ok());
            self.tally().delays.extend(due.map(|due| EPOCH.elapsed().saturating_sub(Duration::from_micros(due))));
            self.tally().events.extend(request.header("webhook-id").map(str::to_owned));
            if answers {
                wire.write(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await?;
            }
        }
    }

    pub(crate) fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn gets(&self, count: usize) -> anyhow::Result<()> {
        let started = Instant::now();
        while self.tally().events.len() < count {
            ensure!(
                started.elapsed() < Duration::from_secs(300),
                "only {} of {count} arrived",
                self.tally().events.len()
            );
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        Ok(())
    }
}
