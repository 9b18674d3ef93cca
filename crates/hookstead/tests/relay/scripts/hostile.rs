//! A script can harm nothing but its own delivery.

use std::fs;

use nix::{
    sched::{CpuSet, sched_getaffinity},
    unistd::Pid,
};

use super::{body_of, script, try_script, with_script};
use crate::support::*;

/// Each with words from the attempt that it ends in.
const HOSTILE: [(&str, &str); 13] = [
    ("for (;;) try { for (;;); } catch {}", "time limit"),
    ("Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1);", "time limit"),
    ("const again = () => void Promise.resolve().then(again); again();", "time limit"),
    ("const all = []; for (;;) all.push(new Uint8Array(1 << 20));", "memory limit"),
    ("const deeper = () => [deeper()]; deeper();", "Maximum call stack size exceeded"),
    ("return { body: 'x'.repeat(5 << 20) };", "4 MiB larger"),
    ("return { headers: { large: 'x'.repeat(1 << 20) } };", "too large"),
    ("Object.prototype.left = 1;", "TypeError"),
    ("JSON.stringify = () => 'forged';", "TypeError"),
    ("return require('fs').readFileSync('/etc/passwd');", "ReferenceError"),
    ("return import('/etc/passwd');", "ReferenceError"),
    ("return import('os');", "ReferenceError"),
    ("return fetch('http://127.0.0.1:9/');", "ReferenceError"),
];

#[tokio::test]
async fn each_hostile_script_ends_in_a_failed_attempt_and_the_next_event_goes() {
    let relay = Relay::start().await;
    let (account, neighbour, app) = (relay.account().await, relay.account().await, Receiver::accepting().await);
    let cases =
        HOSTILE.iter().enumerate().map(|(index, (statements, _))| format!("case {index}: {{ {statements} break; }}"));
    let statements =
        format!("switch (event.body.case) {{ {} }} return {{ body: [{{}}.left] }};", cases.collect::<String>());
    let mut endpoints = Vec::new();
    for account in [&account, &neighbour] {
        account.destination_with(&app.url, with_script(&statements)).await;
        endpoints.push(account.endpoint().await);
    }
    let mut harmless = Vec::new();
    for (index, (statements, words)) in HOSTILE.into_iter().enumerate() {
        let event = endpoints[0].post(json!({"case": index}).to_string()).await.event("accepted");
        harmless.extend(join_all(endpoints.iter().map(Endpoint::publish)).await);
        let attempt = account.attempts(&account.attempted(&event, 1).await).await.remove(0);
        assert!(
            attempt["error"] == "transform_failed" && attempt.to_string().contains(words),
            "{statements}: {attempt}"
        );
    }
    app.gets_all(&harmless).await;
    assert!(app.requests().iter().all(|request| request.body == b"[null]"));
    assert_eq!(app.count(), harmless.len());
}

/// Lists what a run can reach and change, apart from the objects that it has made itself and the global object.
const UNFROZEN: &str = r#"
const made = () => [
    (function () { return arguments; })(), function* () {}, async function () {}, async function* () {}, [].keys(),
    ""[Symbol.iterator](), "".matchAll(/./g), new Map().keys(), new Set().keys(), [].keys().map(String), Iterator.concat(),
    Iterator.from({ next() {} }), new Error(), new Date(), Promise.resolve(),
];
function reachedFrom(roots) {
    const reached = new Set(roots);
    for (const value of reached) {
        if (Object(value) !== value) continue;
        reached.add(Object.getPrototypeOf(value));
        for (const name of Reflect.ownKeys(value)) {
            const { value: held, get, set } = Reflect.getOwnPropertyDescriptor(value, name);
            reached.add(held).add(get).add(set);
            if (get) try { reached.add(get.call(value)); } catch {}
        }
    }
    return reached;
}
function transform() {
    const shared = [...reachedFrom([globalThis, ...made().map(Object.getPrototypeOf)])];
    const unfrozen = shared.filter((it) => it !== globalThis && !Object.isFrozen(it)).map((it) => Reflect.ownKeys(it).map(String));
    return { body: { unfrozen, reachedMuch: shared.length > 500 } };
}"#;

#[tokio::test]
async fn nothing_is_left_for_the_next_event() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let event = account.endpoint().await.publish().await;
    let sees = script(
        "return { body: [globalThis.left, globalThis.toString === Object.prototype.toString, Reflect.isExtensible(globalThis)] };",
    );
    for statements in [
        "globalThis.left = 1;",
        "(0, eval)('var left = 1');",
        "Object.defineProperty(globalThis, 'left', { value: 1 });",
        "Object.setPrototypeOf(globalThis, { left: 1 });",
        "Object.preventExtensions(globalThis);",
        "globalThis.toString = 1;",
        "queueMicrotask(() => queueMicrotask(async () => { await 0; await 0; await 0; globalThis.left = 1; }));",
    ] {
        body_of(&try_script(&account, &script(&format!("{statements} return {{}};")), &event).await);
        assert_eq!(body_of(&try_script(&account, &sees, &event).await), "[null,true,true]", "{statements}");
    }
    let counts =
        "let runs = 0; function transform() { transform.runs ??= 0; return { body: [++runs, ++transform.runs] }; }";
    for _ in 0..2 {
        assert_eq!(body_of(&try_script(&account, counts, &event).await), "[1,1]");
    }
    assert_eq!(body_of(&try_script(&account, UNFROZEN, &event).await), r#"{"unfrozen":[],"reachedMuch":true}"#);
}

#[tokio::test]
async fn a_process_starts_only_for_a_script_and_has_nothing_of_the_nodes() {
    let db = Db::create().await;
    // The shell leaves a file open for the node, as a careless service manager might.
    let (launch, mut shell) = (Launch::on(&db.url), std::process::Command::new("sh"));
    shell
        .args(["-c", r#"exec "$@" 7</dev/null"#, "sh"])
        .arg(launch.command.get_program())
        .args(launch.command.get_args());
    shell.envs(launch.command.get_envs().map(|(name, value)| (name, value.unwrap())));
    let mut node = Launch { command: shell }.start().await;
    let (accounts, app) = (join_all([node.account(), node.account()]).await, Receiver::accepting().await);
    let destination = accounts[0].destination(&app).await;
    app.gets_all(&[accounts[0].endpoint().await.publish().await]).await;
    assert_eq!(node.children().len(), 0);

    accounts[0].patch(&destination.path, with_script("return {};")).await.expect(200);
    accounts[1].destination_with(&app.url, with_script("return {};")).await;
    let children = node.children();
    assert_eq!(children.len(), 2);
    for child in &children {
        let read = |file| fs::read_to_string(child.join(file)).unwrap();
        assert_eq!((read("environ"), fs::read_dir(child.join("fd")).unwrap().count()), (String::new(), 3));
        assert!(read("status").contains("Seccomp:\t2") && read("status").contains("NoNewPrivs:\t1"));
    }
    node.end_by(Signal::SIGKILL).await;
    let has_ended =
        |child: &std::path::PathBuf| !fs::read_to_string(child.join("status")).is_ok_and(|it| it.contains("VmRSS"));
    until("the children to end", async || children.iter().all(has_ended)).await;
}

#[tokio::test]
async fn an_event_that_needs_more_than_the_quick_limits_still_goes() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let statements = "new Uint8Array(event.body.memory ?? 0); return { body: 'x'.repeat(event.body.size ?? 1) };";
    account.destination_with(&app.url, with_script(statements)).await;
    let endpoint = account.endpoint().await;
    for body in [json!({"memory": 40 << 20}), json!({"size": 3 << 20}), json!({"padding": "x".repeat(2 << 20)})] {
        let event = endpoint.post(body.to_string()).await.event("accepted");
        assert_eq!(account.delivery_becomes(&event, "delivered").await["attempts"], 1);
    }
    assert_eq!(app.requests().iter().map(|request| request.body.len()).collect::<Vec<_>>(), [1, 3 << 20, 1]);
}

#[tokio::test]
async fn big_integers_in_a_body_that_the_script_does_not_read_take_none_of_its_memory() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    account.destination_with(&app.url, with_script("return { body: 'unread' };")).await;
    let nested = format!("{}9007199254740993{},", "[".repeat(100), "]".repeat(100));
    let event = account.endpoint().await.post(format!("[{}0]", nested.repeat(36_000))).await.event("accepted");
    assert_eq!(account.delivery_becomes(&event, "delivered").await["attempts"], 1);
}

#[tokio::test]
async fn a_heavy_script_runs_in_idle_time_on_one_processor() {
    const POLICY_FIELD: usize = 40;
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    account.destination_with(&app.url, with_script("for (;;);")).await;
    let is_idle = |child: &std::path::PathBuf| {
        let policy = |stat: String| stat.split(' ').nth(POLICY_FIELD)?.parse().ok();
        fs::read_to_string(child.join("stat")).ok().and_then(policy) == Some(nix::libc::SCHED_IDLE)
    };
    assert_eq!(relay.node.children().iter().map(is_idle).collect::<Vec<_>>(), [false]);
    account.endpoint().await.publish().await;
    let gives_way = |child: &std::path::PathBuf| {
        let id = Pid::from_raw(child.file_name().unwrap().to_str().unwrap().parse().unwrap());
        let processors =
            sched_getaffinity(id).map(|allowed| (0..CpuSet::count()).filter(|&it| allowed.is_set(it).unwrap()).count());
        is_idle(child) && processors == Ok(1)
    };
    until("a process that gives way", async || relay.node.children().iter().any(gives_way)).await;
}
