use tokio::{
    net::{TcpListener, UnixStream},
    sync::watch,
};

use super::Db;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Whole,
    Cut,
    Stalled,
}

/// A link to the database that a test can break.
pub(crate) struct Wire {
    pub(crate) url: String,
    state: watch::Sender<State>,
}

impl Wire {
    pub(crate) async fn to(db: &Db, password: &str) -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), watch::Sender::new(State::Whole));
        let url = format!("postgres://hookstead:{password}@{}/{}", listener.local_addr().unwrap(), db.name);
        let states = state.clone();
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                let mut state = states.subscribe();
                tokio::spawn(async move {
                    let mut far = UnixStream::connect(Db::socket()).await.unwrap();
                    near.set_nodelay(true).unwrap();
                    let is_stalled = tokio::select! {
                        biased;
                        broken = state.wait_for(|&state| state != State::Whole) => broken.is_ok_and(|it| *it == State::Stalled),
                        _ = tokio::io::copy_bidirectional(&mut near, &mut far) => false,
                    };
                    if is_stalled {
                        drop(far);
                        std::future::pending::<()>().await;
                    }
                });
            }
        });
        Self { url, state }
    }

    /// Closes every connection, and each new one.
    pub(crate) fn cut(&self) {
        self.state.send_replace(State::Cut);
    }

    /// Every connection, and each new one, stays open and is silent for good.
    pub(crate) fn stall(&self) {
        self.state.send_replace(State::Stalled);
    }

    pub(crate) fn mend(&self) {
        self.state.send_replace(State::Whole);
    }
}
