//! What a script is given, and what it may return.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use super::{body_of, script, try_script, with_script};
use crate::support::*;

const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");
const JSON: (&str, &str) = ("content-type", "application/json");

#[tokio::test]
async fn a_script_reads_json_forms_and_compressed_bodies_with_all_their_digits() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint().await;
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(br#"{"a":1}"#).unwrap();
    let digits = r#"{"id":9007199254740993,"ids":[-18446744073709551615,7,0.1234567890123456,"12345678901234567"]}"#;
    let odd_keys = r#"{"__proto__":{"constructor":[{"\"\\":9007199254740993}]},"safe":9007199254740991}"#;
    let repeated = r#"{"a":9007199254740993,"b":{"c":9007199254740993},"a":9007199254740992,"b":7}"#;
    for ((name, value), sent, expected) in [
        (JSON, digits.as_bytes().to_vec(), digits),
        (JSON, odd_keys.into(), odd_keys),
        (JSON, repeated.into(), r#"{"a":9007199254740992,"b":7}"#),
        (JSON, "9007199254740993".into(), "9007199254740993"),
        (JSON, "{9007199254740993".into(), "null"),
        (JSON, "\u{feff}[1]".into(), "[1]"),
        (JSON, b"<a>\xff</a>".into(), "null"),
        (FORM, b"a=1+2&b=%C3%A9&a=3&__proto__=x".into(), r#"{"__proto__":"x","a":["1 2","3"],"b":"é"}"#),
        (FORM, b"payload=%7B%22id%22%3A7%7D".into(), r#"{"id":7}"#),
        (FORM, br#"{"curl":"a=b"}"#.into(), r#"{"curl":"a=b"}"#),
        (("content-encoding", "gzip"), gzip.finish().unwrap(), r#"{"a":1}"#),
    ] {
        let event = endpoint.signer(&sent).with(name, value).send("POST", "", sent).await.event("accepted");
        let result =
            try_script(&account, &script("return { headers: { ...event.headers }, body: [event.body] };"), &event)
                .await;
        assert_eq!(body_of(&result), format!("[{expected}]"));
        assert_eq!(
            json!([result["headers"]["content-type"], result["headers"]["content-encoding"]]),
            json!([JSON.1, null])
        );
    }

    let event = endpoint.signer("<a/>").send("POST", "/v1/traces?a=1", "<a/>").await.event("accepted");
    let stored = account.read(&format!("/v1/events/{event}")).await;
    let seen = try_script(
        &account,
        &script("return { body: { ...event, now: new Date(), hour: new Date(0).getHours() } };"),
        &event,
    )
    .await;
    let seen: Value = serde_json::from_str(&body_of(&seen)).unwrap();
    let known = |it: &Value| json!([it["id"], it["type"], it["provider"], it["path"]]);
    assert_eq!((known(&seen), &seen["headers"]["x-github-event"]), (known(&stored), &stored["type"]));
    assert_eq!(json!([seen["query"], seen["text"], seen["hour"]]), json!([{"a": "1"}, "<a/>", 0]));
    let millis = |time: &Value| text(time).parse::<domain::Timestamp>().unwrap().timestamp_millis();
    assert_eq!([millis(&seen["now"]), millis(&seen["received_at"])], [millis(&stored["received_at"]); 2]);
    assert_eq!(body_of(&try_script(&account, &script("return event;"), &event).await), "<a/>");
}

#[tokio::test]
async fn usual_javascript_works_and_a_mistake_is_named() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let event = account.endpoint().await.post(r#"{"constructor":1,"id":9007199254740993}"#).await.event("accepted");
    for (source, body) in [
        (script("return { body: `${event.body.id}` };"), "9007199254740993"),
        (script("delete event.body.id; event.body.new = 2; return event;"), r#"{"constructor":1,"new":2}"#),
        (
            script("const copy = {}; copy.constructor = event.body.constructor; return { body: copy };"),
            r#"{"constructor":1}"#,
        ),
        (
            script(
                "class Own extends Error { constructor() { super('x'); this.name = 'Own'; } } return { body: `${new Own()}` };",
            ),
            "Own: x",
        ),
        (script("return { body: btoa(new Date(2020, 0, 1).toISOString().slice(0, 4)) };"), "MjAyMA=="),
        (script("return { body: null };"), ""),
        ("const transform = async () => ({ body: await Promise.resolve('later') }) // the end".into(), "later"),
    ] {
        assert_eq!(body_of(&try_script(&account, &source, &event).await), body, "{source}");
    }
    for (statements, words) in [
        ("", "must return an object"),
        ("return { text: 'hello' };", "a new body goes in `body`"),
        ("return { body: event.body.missing };", "`body` is undefined"),
        ("return { headers: { a: undefined } };", "the header a must be a string"),
        ("return { headers: { 'a b': '1' } };", "not the name of a header"),
        ("return { headers: { 'Webhook-Id': '1' } };", "must not change webhook-id"),
        ("return { headers: { host: 'example.com' } };", "must not change host"),
        ("return { method: 'CONNECT' };", "`method` must be"),
        ("return { path: 'a/%2E./admin' };", "must not have `..`"),
        ("return { path: 'https://example.com/' };", "only a path"),
        ("return new Promise(() => {});", "never settles"),
        ("throw { code: 7 };", r#"{"code":7}"#),
    ] {
        let result = try_script(&account, &script(statements), &event).await;
        assert!(result["error"].as_str().is_some_and(|error| error.contains(words)), "{statements}: {result}");
    }
    let result =
        try_script(&account, &script("for (let i = 0; i < 500; i++) console.log(i);\n\nnull.x;"), &event).await;
    assert_eq!(json!([result["error_line"], result["logs"][99], result["logs"][101]]), json!([3, "99", null]));
}

#[tokio::test]
async fn a_script_that_does_not_compile_is_refused_with_its_line() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let destination = account.destination(&Receiver::accepting().await).await;
    for (source, line, words) in [
        (script("\nreturn {;"), json!(2), "at line 2: SyntaxError"),
        ("function handler() {}".into(), Value::Null, "must declare function transform"),
        ("export function transform() {}".into(), json!(1), "SyntaxError"),
        ("function transform() {} }); let kept = 0; (function () {".into(), json!(1), "SyntaxError"),
        (format!("{}{}", script(""), " ".repeat(64 << 10)), Value::Null, "at most 65536 bytes"),
    ] {
        let refusal = account.patch(&destination.path, json!({"transform": {"script": source}})).await.expect(422);
        assert_eq!(
            json!([refusal["errors"][0]["field"], refusal["errors"][0]["line"]]),
            json!(["transform.script", line])
        );
        assert!(text(&refusal["detail"]).contains(words), "{refusal}");
    }
    assert_eq!(
        account.patch(&destination.path, with_script(&"[".repeat(60_000))).await.invalid_field(),
        "transform.script"
    );
    assert_eq!(account.read(&destination.path).await["transform"], Value::Null);
}
