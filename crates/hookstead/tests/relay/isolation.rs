//! Walks the OpenAPI document. Each operation is tried with no credential, with each role, and with another account's
//! ids in its path, its query and its body. An operation with no case here fails the test.

use std::collections::HashMap;

use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Needs {
    Nothing,
    AnyCredential,
    Viewer,
    Developer,
    Admin,
    Operator,
    User,
}

use Needs::*;

/// Who may call it, and a sound body. `<x>` stands for the id of an x.
const CASES: &[(&str, Needs, &str)] = &[
    ("get /healthz", Nothing, ""),
    ("get /readyz", Nothing, ""),
    ("get /metrics", Operator, ""),
    ("post /v1/sessions", Nothing, ""),
    ("post /v1/sessions/refresh", Nothing, ""),
    ("get /v1/sessions/options", Nothing, ""),
    ("post /v1/sessions/sso", Nothing, ""),
    ("post /v1/sessions/sso/finish", Nothing, ""),
    ("post /v1/links/inspect", Nothing, ""),
    ("post /v1/links/redeem", Nothing, ""),
    ("post /v1/password-resets", Nothing, ""),
    ("post /v1/signups", Nothing, ""),
    ("get /v1/providers", AnyCredential, ""),
    ("get /v1/sessions", User, ""),
    ("delete /v1/sessions/current", User, ""),
    ("delete /v1/sessions/{id}", User, ""),
    ("get /v1/me", User, ""),
    ("post /v1/me/password", User, ""),
    ("post /v1/me/totp", User, ""),
    ("post /v1/me/totp/confirm", User, ""),
    ("post /v1/me/totp/recovery-codes", User, ""),
    ("post /v1/me/totp/disable", User, ""),
    ("get /v1/config", Developer, ""),
    ("post /v1/config/diff", Developer, r#"{"config": {}, "prune": true}"#),
    ("post /v1/config/apply", Developer, r#"{"config": {"destinations": [{"name": "y", "kind": "pull"}]}}"#),
    ("post /v1/endpoints", Developer, r#"{"name": "x", "provider": "none"}"#),
    ("get /v1/endpoints", Viewer, ""),
    ("get /v1/endpoints/{id}", Viewer, ""),
    ("patch /v1/endpoints/{id}", Developer, r#"{"name": "x"}"#),
    ("post /v1/endpoints/{id}/rotate-secret", Developer, ""),
    ("post /v1/endpoints/{id}/rotate-url", Developer, ""),
    ("post /v1/endpoints/{id}/end-overlap", Developer, ""),
    ("post /v1/endpoints/{id}/sign", Developer, r#"{"url": "<url>", "body_base64": ""}"#),
    ("get /v1/endpoints/{id}/recovery", Viewer, ""),
    ("post /v1/endpoints/{id}/recover", Developer, ""),
    ("post /v1/destinations", Developer, r#"{"name": "x", "kind": "pull", "endpoint_ids": ["<endpoints>"]}"#),
    ("get /v1/destinations", Viewer, ""),
    ("get /v1/destinations/{id}", Viewer, ""),
    ("patch /v1/destinations/{id}", Developer, r#"{"endpoint_ids": ["<endpoints>"]}"#),
    ("post /v1/destinations/{id}/rotate-secret", Developer, ""),
    ("post /v1/destinations/{id}/end-overlap", Developer, ""),
    ("post /v1/destinations/{id}/retry", Developer, ""),
    ("post /v1/destinations/{id}/test", Developer, ""),
    ("post /v1/destinations/{id}/pull", Developer, ""),
    ("post /v1/destinations/{id}/ack", Developer, ""),
    ("post /v1/events", Developer, r#"{"type": "x", "data": 1, "destination_ids": ["<destinations>"]}"#),
    ("get /v1/events", Viewer, ""),
    ("get /v1/events/{id}", Viewer, ""),
    ("get /v1/events/{id}/body", Developer, ""),
    ("get /v1/events/{id}/duplicates", Viewer, ""),
    ("get /v1/duplicates", Viewer, ""),
    ("get /v1/duplicates/{id}", Viewer, ""),
    ("get /v1/duplicates/{id}/body", Developer, ""),
    ("post /v1/duplicates/{id}/release", Developer, ""),
    ("get /v1/events/{id}/message", Developer, ""),
    ("get /v1/events/{id}/trace", Developer, ""),
    ("get /v1/events/{id}/routing", Viewer, ""),
    (
        "post /v1/filters/try",
        Developer,
        r#"{"filter": {"pointer": "/a", "exists": true}, "endpoint_id": "<endpoints>"}"#,
    ),
    (
        "post /v1/transforms/try",
        Developer,
        r#"{"script": "function transform() { return {}; }", "event_id": "<events>"}"#,
    ),
    ("get /v1/transforms/starters", Viewer, ""),
    ("get /v1/event-statuses", Viewer, ""),
    ("get /v1/export", Developer, ""),
    ("get /v1/deliveries", Viewer, ""),
    ("get /v1/deliveries/{id}", Viewer, ""),
    ("get /v1/deliveries/{id}/attempts", Viewer, ""),
    ("post /v1/deliveries/{id}/retry", Developer, ""),
    ("get /v1/rejections", Viewer, ""),
    ("get /v1/rejections/{id}", Viewer, ""),
    ("post /v1/rejections/retry", Developer, r#"{"endpoint_id": "<endpoints>"}"#),
    (
        "post /v1/replays",
        Developer,
        r#"{"select": {"endpoint_id": "<endpoints>", "event_ids": ["<events>"]}, "destination_id": "<destinations>"}"#,
    ),
    (
        "post /v1/cancellations",
        Developer,
        r#"{"select": {"endpoint_id": "<endpoints>", "event_ids": ["<events>"]}, "destination_id": "<destinations>"}"#,
    ),
    (
        "post /v1/erasures",
        Admin,
        r#"{"select": {"endpoint_id": "<endpoints>", "event_ids": ["<events>"]}, "dry_run": true}"#,
    ),
    ("post /v1/erasures/reapply", Admin, r#"{"receipt": "<receipts>", "dry_run": true}"#),
    ("get /v1/names", Viewer, ""),
    ("get /v1/jobs", Viewer, ""),
    ("get /v1/jobs/{id}", Viewer, ""),
    ("post /v1/jobs/{id}/cancel", Developer, ""),
    ("get /v1/alerts", Viewer, ""),
    ("get /v1/alerts/{id}", Viewer, ""),
    ("post /v1/alert-channels", Developer, r#"{"name": "x", "kind": "slack", "url": "<url>"}"#),
    ("get /v1/alert-channels", Viewer, ""),
    ("get /v1/alert-channels/{id}", Viewer, ""),
    ("patch /v1/alert-channels/{id}", Developer, ""),
    ("post /v1/alert-channels/{id}/test", Developer, ""),
    ("get /v1/account", Viewer, ""),
    ("get /v1/account/deletion-preview", Admin, ""),
    ("get /v1/traffic", Viewer, ""),
    ("get /v1/usage", Viewer, ""),
    ("get /v1/audit-log", Viewer, ""),
    ("post /v1/api-keys", Admin, r#"{"name": "x", "role": "admin"}"#),
    ("get /v1/api-keys", Admin, ""),
    ("get /v1/api-keys/{id}", Admin, ""),
    ("patch /v1/api-keys/{id}", Admin, ""),
    ("put /v1/sso", Admin, r#"{"issuer": "<issuer>", "client_id": "other"}"#),
    ("get /v1/sso", Admin, ""),
    ("get /v1/members", Viewer, ""),
    ("get /v1/members/{id}", Viewer, ""),
    ("patch /v1/members/{id}", Admin, r#"{"role": "developer"}"#),
    ("post /v1/invitations", Admin, r#"{"email": "new@example.com", "role": "admin"}"#),
    ("get /v1/invitations", Admin, ""),
    ("get /v1/invitations/{id}", Admin, ""),
    ("get /v1/admin/overview", Operator, ""),
    ("post /v1/admin/accounts", Operator, ""),
    ("get /v1/admin/accounts", Operator, ""),
    ("get /v1/admin/accounts/{id}", Operator, ""),
    ("patch /v1/admin/accounts/{id}", Operator, r#"{"suspended": true}"#),
    ("delete /v1/admin/accounts/{id}", Operator, ""),
    ("post /v1/admin/accounts/{id}/restore", Operator, ""),
    ("get /v1/admin/accounts/{id}/retention-preview", Operator, ""),
    ("post /v1/admin/plans", Operator, ""),
    ("get /v1/admin/plans", Operator, ""),
    ("get /v1/admin/plans/{name}", Operator, ""),
    ("patch /v1/admin/plans/{name}", Operator, ""),
    ("delete /v1/admin/plans/{name}", Operator, ""),
    ("get /v1/admin/plans/{name}/retention-preview", Operator, ""),
    ("get /v1/admin/users", Operator, ""),
    ("get /v1/admin/users/{id}", Operator, ""),
    ("patch /v1/admin/users/{id}", Operator, r#"{"operator": true}"#),
    ("delete /v1/admin/users/{id}", Operator, ""),
    ("post /v1/admin/users/{id}/password-reset", Operator, ""),
    ("post /v1/admin/invitations", Operator, ""),
    ("get /v1/admin/invitations", Operator, ""),
    ("get /v1/admin/invitations/{id}", Operator, ""),
    ("delete /v1/admin/invitations/{id}", Operator, ""),
    ("post /v1/admin/users/{id}/unlock", Operator, ""),
    ("get /v1/admin/alerts", Operator, ""),
    ("get /v1/admin/destinations", Operator, ""),
    ("post /v1/admin/alert-channels", Operator, ""),
    ("get /v1/admin/alert-channels", Operator, ""),
    ("get /v1/admin/alert-channels/{id}", Operator, ""),
    ("patch /v1/admin/alert-channels/{id}", Operator, ""),
    ("delete /v1/admin/alert-channels/{id}", Operator, ""),
    ("post /v1/admin/alert-channels/{id}/test", Operator, ""),
    ("post /v1/admin/replays", Operator, ""),
    ("post /v1/admin/retries", Operator, ""),
    ("post /v1/admin/erasures", Operator, ""),
    ("get /v1/admin/job-groups", Operator, ""),
    ("get /v1/admin/job-groups/{id}", Operator, ""),
    ("get /v1/admin/job-groups/{id}/jobs", Operator, ""),
    ("post /v1/admin/job-groups/{id}/cancel", Operator, ""),
    ("get /v1/admin/receipts", Operator, ""),
    ("get /v1/admin/usage", Operator, ""),
    ("get /v1/admin/audit-log", Operator, ""),
    // Last, since they take away what the others need.
    ("delete /v1/duplicates/{id}", Developer, ""),
    ("delete /v1/rejections", Developer, ""),
    ("delete /v1/alert-channels/{id}", Developer, ""),
    ("delete /v1/destinations/{id}", Developer, ""),
    ("delete /v1/endpoints/{id}", Developer, ""),
    ("delete /v1/sso", Admin, ""),
    ("delete /v1/invitations/{id}", Admin, ""),
    ("delete /v1/members/{id}", Admin, ""),
    ("delete /v1/api-keys/{id}", Admin, ""),
    ("delete /v1/account", Admin, ""),
];

/// The query parameters that take an id, and of what.
const ID_PARAMETERS: [(&str, &str); 7] = [
    ("job_id", "jobs"),
    ("webhook_id", "events"),
    ("endpoint_id", "endpoints"),
    ("destination_id", "destinations"),
    ("event_id", "events"),
    ("event_ids", "events"),
    ("account_id", "accounts"),
];

type Ids = HashMap<&'static str, String>;

/// An account with one of everything.
pub(crate) async fn furnished(relay: &Relay, app: &Receiver, email: &str) -> (Account, Client, Ids) {
    let account = relay.account().await;
    let (member, client) = account.member(email, "viewer").await;
    account.create_link(&format!("invited-{email}"), "viewer").await;
    account.key_with("viewer").await;
    let pull = account.create("/v1/destinations", json!({"name": "Pull", "kind": "pull"})).await;
    account.destination_with(&app.url, json!({"retry_schedule": [], "breaker": null})).await;
    let recovery = json!({"credential": "token", "hook": "orgs/acme/hooks/1", "api_url": app.url});
    let endpoint = account.endpoint_with(json!({"recovery": recovery})).await;
    let event = endpoint.post_as("one").await.event("accepted");
    endpoint.try_post_as("one", "push", "{ }").await.unwrap().event("duplicate");
    endpoint.signing_with("wrong").post("{}").await.expect(401);
    account.delivery_becomes(&event, "failed").await;
    let erasure = account.job("/v1/erasures", json!({"select": {"q": "nowhere"}})).await;
    account.job("/v1/replays", json!({"select": {}, "dry_run": true})).await;
    account
        .create(
            "/v1/alert-channels",
            json!({"name": "x", "kind": "slack", "url": app.url, "alert_kinds": ["quota_near"]}),
        )
        .await;

    let mut ids = Ids::from([
        ("accounts", account.id.clone()),
        ("users", member),
        ("plans", "team".into()),
        ("url", app.url.clone()),
    ]);
    ids.insert("receipts", text(&erasure["receipt"]).to_owned());
    ids.insert("job-groups", format!("grp_{:032}", 1));
    let issuer = Issuer::start().await;
    issuer.serve(&account, None).await;
    ids.insert("issuer", issuer.url);
    ids.insert("pull", text(&pull["id"]).to_owned());
    ids.insert("sessions", text(&client.list("/v1/sessions").await[0]["id"]).to_owned());
    for kind in [
        "endpoints",
        "destinations",
        "events",
        "duplicates",
        "deliveries",
        "rejections",
        "jobs",
        "alerts",
        "alert-channels",
        "api-keys",
        "members",
        "invitations",
    ] {
        ids.insert(kind, text(&account.list(&format!("/v1/{kind}")).await[0]["id"]).to_owned());
    }
    (account, client, ids)
}

/// The request with our ids, and then once with each of them swapped for theirs.
fn requests(path: &str, operation: &Value, body: &str, ours: &Ids, theirs: &Ids) -> Vec<(String, String)> {
    let collection = path.split("/{").next().unwrap().rsplit('/').next().unwrap();
    let kind = if path.ends_with("/pull") || path.ends_with("/ack") { "pull" } else { collection };
    let is_taken = |name: &str| operation["parameters"].as_array().unwrap().iter().any(|it| it["name"] == name);
    let query: Vec<_> = ID_PARAMETERS
        .iter()
        .filter(|(name, _)| is_taken(name))
        .map(|(name, kind)| format!("{name}=<{kind}>"))
        .collect();
    let template = format!(
        "{}?{} {body}",
        path.replace("{id}", &format!("<{kind}>")).replace("{name}", "<plans>"),
        query.join("&")
    );
    let fill = |swapped: &str| {
        let id_of = |kind| if kind == swapped { &theirs[kind] } else { &ours[kind] };
        let filled = ours.keys().fold(template.clone(), |text, kind| text.replace(&format!("<{kind}>"), id_of(*kind)));
        filled.split_once(' ').map(|(target, body)| (target.to_owned(), body.to_owned())).unwrap()
    };
    let swappable = ours
        .keys()
        .filter(|kind| template.contains(&format!("<{kind}>")) && ours[*kind] != theirs[*kind] && **kind != "issuer");
    [fill("")].into_iter().chain(swappable.map(|kind| fill(kind))).collect()
}

async fn all_rows_of(relay: &Relay, account: &Account) -> Vec<String> {
    let mut rows = relay.db.texts(&format!("SELECT t::text FROM accounts t WHERE id = '{}'", &account.id[5..])).await;
    // Lanes, wakes, usage and alerts also move by themselves.
    for table in [
        "api_keys",
        "endpoints",
        "destinations",
        "events",
        "kept_duplicates",
        "all_deliveries",
        "rejections",
        "jobs",
        "members",
        "links",
        "alert_channels",
        "sso_providers",
        "audit_log",
    ] {
        rows.extend(
            relay
                .db
                .texts(&format!("SELECT t::text FROM {table} t WHERE account_id = '{}' ORDER BY 1", &account.id[5..]))
                .await,
        );
    }
    rows
}

#[tokio::test]
async fn every_operation_refuses_strangers_lower_roles_and_other_accounts_ids() {
    let (relay, app) = (Relay::start().await, Receiver::answering(&[500]).await);
    let (ours, user, our_ids) = furnished(&relay, &app, "us@example.com").await;
    let (theirs, _, their_ids) = furnished(&relay, &app, "them@example.com").await;
    let other_node = relay.second_node().await;
    let roles = [
        (Viewer, ours.key_with("viewer").await),
        (Developer, ours.key_with("developer").await),
        (Admin, (*ours).clone()),
    ];
    let (visitor, before) = (other_node.visitor(), all_rows_of(&relay, &theirs).await);

    let paths = api::document()["paths"].as_object().unwrap();
    for (path, method) in
        paths.iter().flat_map(|(path, it)| it.as_object().unwrap().keys().map(move |method| (path, method)))
    {
        assert!(CASES.iter().any(|(case, ..)| *case == format!("{method} {path}")), "{method} {path} has no case");
    }
    for &(case, needs, body) in CASES {
        let (method, path) = case.split_once(' ').unwrap();
        let operation = &paths[path][method];
        assert_eq!(operation["security"] == json!([{}]), needs == Nothing, "{case}");
        if needs == Nothing {
            continue;
        }
        let requests = requests(path, operation, body, &our_ids, &their_ids);
        let status = async |client: &Client, (target, body): &(String, String)| {
            client.at(&other_node.url).send(method, target, body.clone()).await.status
        };
        for stranger in
            [&visitor, &visitor.bearing("hsk_0123456789abcdef0123456789abcdef"), &visitor.bearing(&OPERATOR_KEY[1..])]
        {
            assert_eq!(status(stranger, &requests[0]).await, 401, "{case}");
        }
        for (role, client) in roles.iter().filter(|(role, _)| *role < needs) {
            assert_eq!(status(client, &requests[0]).await, 403, "{case} as {role:?}");
        }
        match needs {
            Operator => assert_eq!(status(&user, &requests[0]).await, 403, "{case} as a user"),
            User if requests.len() > 1 => assert_eq!(status(&user, &requests[1]).await, 404, "{case}"),
            Viewer | Developer | Admin => {
                for foreign in &requests[1..] {
                    // A receipt is no id, and one that does not open is bad input.
                    let refusal = if path.ends_with("reapply") { 422 } else { 404 };
                    assert_eq!(status(&ours, foreign).await, refusal, "{method} {foreign:?}");
                }
                for client in [&*ours, &user]
                    .into_iter()
                    .filter(|_| method != "delete" || !path.contains("api-keys") && !path.ends_with("account"))
                {
                    assert_eq!(
                        status(&client.with("hookstead-account", &theirs.id), &requests[0]).await,
                        404,
                        "{case}"
                    );
                }
                let least = &roles.iter().find(|(role, _)| *role == needs).unwrap().1;
                let reply = least.at(&other_node.url).send(method, &requests[0].0, requests[0].1.clone()).await;
                assert!(reply.status < 300, "{case} fails with the account's own ids: {}", reply.text());
                assert!(
                    their_ids.iter().all(|(kind, id)| our_ids[kind] == *id || !reply.text().contains(id)),
                    "{case}"
                );
            }
            _ => {}
        }
    }
    assert_eq!(all_rows_of(&relay, &theirs).await, before);
    let named = ["endpoints", "destinations", "alert-channels", "api-keys", "members", "accounts"]
        .map(|kind| &*their_ids[kind]);
    let path = format!("/v1/names?ids={}", named.join(","));
    let count = async |client: &Client| client.read(&path).await["data"].as_array().unwrap().len();
    assert_eq!([count(&theirs).await, count(&*relay.account().await).await], [6, 0]);
}

#[tokio::test]
async fn a_viewer_reads_no_body_and_no_secret() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    account.destination_with(&format!("{}?key=marker", app.url), json!({})).await;
    let endpoint = account.endpoint_with(json!({"provider": "none", "secret": null})).await;
    let delivery = account.delivery_becomes(&endpoint.publish().await, "delivered").await;

    let viewer = account.key_with("viewer").await;
    assert_eq!(viewer.get("/v1/events?q=a").await.status, 403);
    assert_eq!(viewer.read(&endpoint.path).await["url"], Value::Null);
    assert_eq!(viewer.list("/v1/destinations").await[0]["url"], format!("http://127.0.0.1:{}/", app.port));
    assert_eq!(
        viewer.list(&format!("/v1/deliveries/{}/attempts", text(&delivery["id"]))).await[0]["response_body"],
        Value::Null
    );
    let audit_log = viewer.get("/v1/audit-log").await.text();
    assert!(!audit_log.contains("marker") && !audit_log.contains(endpoint.in_path()));
}
