//! Shares the processors between the accounts that have scripts.
//!
//! Each account has a queue, from which it takes a batch when it has a turn. Turns are short and go in order, so an account
//! waits for at most one turn of each other account. A batch runs under the quick limits, in a process that is kept for
//! the account's next turn.
//!
//! An event that needs more leaves the queue, and runs by itself under the full limits in a new process. Those runs
//! have turns of their own, on half of the processors. So an endless loop delays no quick script, not even its own
//! account's, and few processes can be large at once.
//!
//! An account whose turn has failed is put on [probation](crate::probation).

use std::{
    collections::{HashMap, VecDeque},
    io,
    num::NonZero,
    path::PathBuf,
    sync::Arc,
    thread::available_parallelism,
    time::Duration,
};

use bodies::Payload;
use bytes::Bytes;
use domain::{AccountScope, EventId};
use fairness::{FairShare, Share};
use parking_lot::Mutex;
use telemetry::metrics;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, mpsc, oneshot},
    time::{Instant, sleep, timeout},
};

use crate::{
    Changes, Failure, Script,
    idle_time::IdleTime,
    limits::Limits,
    probation::Probation,
    process::{PIPE_BYTES, Process},
    protocol::{Answer, Event, Request, Response, Task},
};

const MOST_IDLE_PROCESSES: usize = 64;
const IDLE_LIMIT: Duration = Duration::from_secs(30);
/// This is less than a lane sends at once, so that the process runs one batch while the one before is being delivered.
const MOST_BATCH_EVENTS: usize = 16;
/// With its heads, a batch of this size fits in the pipe, so the process need not wait for the rest of it.
const MOST_BATCH_BYTES: usize = PIPE_BYTES / 2;
/// When this many events in a row have each failed a turn of their own, the script is taken to be heavy.
const HEAVY_EVENTS: u32 = 2;
/// An event with a larger body goes straight to the full limits.
const LARGEST_QUICK_BODY: usize = 1 << 20;
/// The memory for results that are much larger than their events, whose own size the caller has allowed for.
const MEMORY_FOR_RESULTS: usize = 64 << 20;

/// What came of running a script on an event.
pub struct Run {
    /// `None` if the script skipped the event.
    pub result: Result<Option<Changes>, Failure>,
    pub logs: Vec<String>,
}

/// A node's means to run scripts. It starts nothing until it is given one.
#[derive(Clone)]
pub struct Scripts(Arc<Shared>);

struct Shared {
    program: PathBuf,
    /// Each HTTP thread has a runtime of its own, and a process's pipes die with the runtime that opened them.
    runtime: Handle,
    accounts: Mutex<HashMap<AccountScope, Account>>,
    /// The least recently used comes first.
    idle: Mutex<VecDeque<(AccountScope, Process)>>,
    quick_turns: Semaphore,
    probation_turns: Semaphore,
    full_turns: Semaphore,
    idle_time: IdleTime,
    results: FairShare,
}

#[derive(Clone)]
struct Account {
    queue: mpsc::UnboundedSender<Job>,
    /// With this, an account waits for one full turn at a time, however many of its events need one.
    full_run: Arc<tokio::sync::Mutex<()>>,
}

struct Job {
    script: Arc<Script>,
    task: Arc<Task>,
    answer: oneshot::Sender<Answer>,
}

impl Scripts {
    /// `program` must call [`child::run`](crate::child::run) when it is given [`child::ARGUMENT`](crate::child::ARGUMENT).
    pub fn new(program: PathBuf) -> Self {
        let processors = available_parallelism().map_or(1, NonZero::get);
        Self(Arc::new(Shared {
            program,
            runtime: Handle::current(),
            accounts: Mutex::default(),
            idle: Mutex::default(),
            quick_turns: Semaphore::new(processors),
            probation_turns: Semaphore::new(processors.div_ceil(2)),
            full_turns: Semaphore::new(processors.div_ceil(2)),
            idle_time: IdleTime::default(),
            results: FairShare::new(MEMORY_FOR_RESULTS, Limits::FULL.growth),
        }))
    }

    /// Checks that a script compiles and declares `transform`. An error here, as in [`run`](Self::run), is the node's
    /// and not the script's.
    pub async fn check(&self, scope: AccountScope, source: &str) -> io::Result<Result<(), Failure>> {
        Ok(self.0.answer(scope, &Script::new(source, &()), Task::Check).await?.result.map(drop))
    }

    pub async fn run(
        &self,
        scope: AccountScope,
        script: &Arc<Script>,
        id: EventId,
        payload: &Payload,
        keeps_logs: bool,
    ) -> io::Result<Run> {
        let task = Task::Run { event: Event::new(id, payload).into(), keeps_logs };
        let Answer { result, logs } = self.0.answer(scope, script, task).await?;
        let result =
            result.and_then(|returned| returned.map(Changes::try_from).transpose().map_err(Failure::BadResult));
        metrics::script_ran(
            result.as_ref().map_or("failed", |changes| if changes.is_some() { "changed" } else { "skipped" }),
        );
        Ok(Run { result, logs })
    }
}

impl Shared {
    async fn answer(self: &Arc<Self>, scope: AccountScope, script: &Arc<Script>, task: Task) -> io::Result<Answer> {
        let (task, (answer, answered)) = (Arc::new(task), oneshot::channel());
        let full_run = {
            let mut accounts = self.accounts.lock();
            let account = accounts.entry(scope).or_insert_with(|| self.start_account(scope));
            if task.body_bytes() <= LARGEST_QUICK_BODY {
                let _ = account.queue.send(Job { script: script.clone(), task: task.clone(), answer });
            } else {
                drop(answer);
            }
            account.full_run.clone()
        };
        match answered.await {
            Ok(answer) if !answer.result.as_ref().is_err_and(Failure::is_of_resources) => Ok(answer),
            _ => {
                let _own_turn = full_run.lock().await;
                self.run_in_full(scope, script, task).await
            }
        }
    }

    async fn run_in_full(&self, scope: AccountScope, script: &Arc<Script>, task: Arc<Task>) -> io::Result<Answer> {
        let (event_bytes, request) =
            (task.body_bytes(), Request { scripts: vec![script.clone()], tasks: vec![(0, task)] });
        let mut answer = {
            let _turn = self.full_turns.acquire().await;
            let run = async |limits| io::Result::Ok(Process::start(&self.program, limits).await?.ask(&request).await);
            let response = self.idle_time.prefer(Limits::FULL, run).await?;
            response.map_or_else(Answer::from, |mut response| response.answers.swap_remove(0))
        };
        if let Ok(Some(returned)) = &mut answer.result
            && let Some(bytes) = returned.body.take_if(|body| body.len() > event_bytes)
        {
            let _share = self.results.take(scope.account_id(), scope.uuid(), bytes.len() - event_bytes).await;
            returned.body = Some(Bytes::from_owner(ChargedBytes { bytes, _share }));
        }
        Ok(answer)
    }

    fn start_account(self: &Arc<Self>, scope: AccountScope) -> Account {
        let (queue, jobs) = mpsc::unbounded_channel();
        self.runtime.spawn(self.clone().serve_account(scope, jobs));
        Account { queue, full_run: Arc::default() }
    }

    async fn serve_account(self: Arc<Self>, scope: AccountScope, mut jobs: mpsc::UnboundedReceiver<Job>) {
        let (mut waiting, mut batch_size, mut probation) = (VecDeque::new(), MOST_BATCH_EVENTS, Probation::default());
        let mut heavy_events = 0;
        loop {
            if waiting.is_empty() {
                match timeout(IDLE_LIMIT, jobs.recv()).await {
                    Ok(job) => waiting.extend(job),
                    Err(_) if self.retire(scope, &jobs) => return,
                    Err(_) => continue,
                }
            }
            let _turn = if probation.is_on() { &self.probation_turns } else { &self.quick_turns }.acquire().await;
            waiting.extend(std::iter::from_fn(|| jobs.try_recv().ok()));
            waiting.retain(|job| !job.answer.is_closed());
            let request = batch_of(waiting.iter().take(batch_size));
            if request.tasks.is_empty() {
                continue;
            }
            let (started, run) = (Instant::now(), |limits| self.run_quickly(scope, limits, &request));
            let response = if probation.is_on() {
                self.idle_time.prefer(Limits::PROBATION, run).await
            } else {
                run(Limits::QUICK).await
            };
            let rest = probation.note_turn(response.as_ref().is_some_and(is_within_limits), started.elapsed());
            match response {
                Some(Response { answers, .. }) => {
                    (batch_size, heavy_events) = (MOST_BATCH_EVENTS.min(batch_size + 1), 0);
                    waiting.drain(..answers.len()).zip(answers).for_each(|(job, answer)| drop(job.answer.send(answer)));
                }
                // Halving the batch finds the event that is to blame, or a size that fits in a turn.
                None if request.tasks.len() > 1 => batch_size = request.tasks.len() / 2,
                // A job that is dropped goes on to the full limits. A heavy script's need not each fail a turn first.
                None => {
                    waiting.pop_front();
                    heavy_events += 1;
                    waiting.retain(|job| heavy_events < HEAVY_EVENTS || !Arc::ptr_eq(&job.script, &request.scripts[0]));
                }
            }
            if let Some(rest) = rest {
                sleep(rest).await;
            }
        }
    }

    /// The answers to the first tasks of the request, or `None` if the process failed.
    async fn run_quickly(&self, scope: AccountScope, limits: Limits, request: &Request) -> Option<Response> {
        // A process cannot raise its own priority, so the end of a probation takes a new one.
        let mut process = match self.take_idle(scope).filter(|process| process.limits == limits) {
            Some(process) => process,
            None => Process::start(&self.program, limits).await.ok()?,
        };
        let response = process.ask(request).await.ok()?;
        if !response.is_spent {
            let mut idle = self.idle.lock();
            if idle.len() >= MOST_IDLE_PROCESSES {
                idle.pop_front();
            }
            idle.push_back((scope, process));
        }
        Some(response)
    }

    fn take_idle(&self, scope: AccountScope) -> Option<Process> {
        let mut idle = self.idle.lock();
        let position = idle.iter().position(|(owner, _)| *owner == scope)?;
        idle.remove(position).map(|(_, process)| process)
    }

    /// Ends an idle account's process, and forgets the account unless it has work again or a full run under way.
    fn retire(&self, scope: AccountScope, jobs: &mpsc::UnboundedReceiver<Job>) -> bool {
        self.take_idle(scope);
        let mut accounts = self.accounts.lock();
        let is_unused = |account: &Account| jobs.is_empty() && Arc::strong_count(&account.full_run) == 1;
        accounts.get(&scope).is_some_and(is_unused) && accounts.remove(&scope).is_some()
    }
}

fn is_within_limits(Response { answers, is_spent, .. }: &Response) -> bool {
    !is_spent && !answers.iter().any(|answer| answer.result.as_ref().is_err_and(Failure::is_of_resources))
}

/// A request for as many of the jobs as fit in one, and at least the first. It holds each script once.
fn batch_of<'a>(jobs: impl Iterator<Item = &'a Job>) -> Request {
    let (mut request, mut bytes) = (Request::default(), 0);
    for Job { script, task, .. } in jobs {
        bytes += task.body_bytes();
        if bytes > MOST_BATCH_BYTES && !request.tasks.is_empty() {
            break;
        }
        let known = request.scripts.iter().position(|known| Arc::ptr_eq(known, script));
        request.tasks.push((known.unwrap_or(request.scripts.len()), task.clone()));
        request.scripts.extend(known.is_none().then(|| script.clone()));
    }
    request
}

/// Bytes that count against their account for as long as they are held.
struct ChargedBytes {
    bytes: Bytes,
    _share: Share,
}

impl AsRef<[u8]> for ChargedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
