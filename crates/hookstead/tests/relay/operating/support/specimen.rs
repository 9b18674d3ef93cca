//! A small installation with a row in every table, made through the API as users would make it.

use std::{collections::BTreeMap, net::TcpListener};

use serde::{Deserialize, Serialize};

use crate::support::*;

pub(crate) const PUBLIC_URL: &str = "https://hooks.example.com";
const EMAIL: &str = "member@example.com";
const LISTS: &str =
    "endpoints destinations events duplicates deliveries rejections alerts alert-channels jobs members audit-log";

/// What its users know, and so what a later release must still show them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Specimen {
    pub(crate) api_key: String,
    pub(crate) email: String,
    pub(crate) endpoint_path: String,
    /// The GitHub delivery id and the body of each event that has not been erased, by its id.
    pub(crate) events: BTreeMap<String, (String, Vec<u8>)>,
    /// The signing secret of each destination, by its id.
    pub(crate) secrets: BTreeMap<String, String>,
    /// By their paths.
    pub(crate) lists: BTreeMap<String, Vec<Value>>,
}

/// It sweeps nothing and dials nobody.
pub(crate) fn quiet_node(db: &Db) -> Launch {
    Launch::on(&db.url).flags(&["--roles", "ingest,api", "--public-url", PUBLIC_URL])
}

impl Specimen {
    /// No node is left running.
    pub(crate) async fn make(db: Db) -> (Self, Db) {
        let node = Launch::on(&db.url)
            .flags(&["--retention-interval=50ms", "--retention-grace=0s", "--lease=3s", "--pack-after=1s"])
            .start()
            .await;
        let mut relay = Relay { node, db };
        let brief = relay.account_with(json!({"event_retention": "1s", "dedup_retention": "1s"})).await;
        brief.endpoint().await.publish().await;
        let gone = relay.account().await;
        relay.operator().patch(&gone.admin_path(), json!({"plan": "team"})).await.expect(200);
        gone.delete("/v1/account").await.expect(204);
        let account = relay.account_with(json!({"delivery_rate": 100})).await;
        let endpoint = account.endpoint().await;
        let mut specimen = Self {
            api_key: account.key.clone(),
            email: EMAIL.into(),
            endpoint_path: endpoint.in_path().into(),
            events: BTreeMap::new(),
            secrets: BTreeMap::new(),
            lists: BTreeMap::new(),
        };
        specimen.make_history(&account, &endpoint).await;
        make_people(&account).await;
        let no_events = b"HTTP/1.1 200 OK\r\ncontent-length: 28\r\n\r\n{\"data\":[],\"has_more\":false}";
        let provider = Receiver::behaving(|_, _| Answer::Raw(no_events.to_vec())).await;
        let recovery = json!({"credential": "rk_specimen", "api_url": provider.url, "every": "1d"});
        let stripe = account.endpoint_with(json!({"provider": "stripe", "recovery": recovery})).await;
        account.job(&format!("{}/recover", stripe.path), json!({})).await;
        for table in ["sweeps", "usage", "alert_messages", "storage_totals", "purged_accounts"] {
            until(&format!("a row in {table}"), async || relay.db.count(table).await > 0).await;
        }
        until("the bodies to be packed", async || relay.db.count("fresh_bodies").await == 0).await;
        // A node that dies leaves its lease behind.
        relay.node.end_by(Signal::SIGKILL).await;

        // What a working installation keeps only for a moment stays when nobody delivers, sweeps or takes mail.
        let silent_mail_server = TcpListener::bind("127.0.0.1:0").unwrap();
        let smtp_url = format!("smtp://{}", silent_mail_server.local_addr().unwrap());
        let mut node = quiet_node(&relay.db).flags(&["--smtp-url", &smtp_url]).start().await;
        let (account, endpoint) = (account.via(&node), endpoint.via(&node));
        account.create("/v1/invitations", json!({"email": "invited@example.com", "role": "viewer"})).await;
        let binary = specimen.publish(&endpoint, "binary", &(0..=255).collect::<Vec<u8>>()).await;
        endpoint.try_post_as("newer", "issues", "another body").await.unwrap().event("duplicate");
        specimen.publish(&endpoint, "third", br#"{"order": 1, "version": 3}"#).await;
        specimen.publish(&endpoint, "parked", br#"{"order": 1, "version": 4}"#).await;
        account.post("/v1/replays", json!({"select": {"event_ids": [binary]}})).await.expect(202);
        specimen.read_lists(&account).await;
        node.end_by(Signal::SIGKILL).await;
        (specimen, relay.db)
    }

    async fn make_history(&mut self, account: &Account, endpoint: &Endpoint) {
        let (working, broken) = (Receiver::accepting().await, Receiver::answering(&[500]).await);
        let channel = json!({"name": "Pager", "kind": "webhook", "url": broken.url});
        account.with("idempotency-key", "once").create("/v1/alert-channels", channel).await;
        let ordered = json!({"ordering": {"key": "/order", "version": "/version"}, "headers": {"x-tenant": "acme"}});
        for (app, settings) in
            [(&working, ordered), (&broken, json!({"retry_schedule": []})), (&working, json!({"paused": true}))]
        {
            let destination = account.destination_with(&app.url, settings).await;
            self.secrets.insert(destination.id, destination.secret);
        }
        for (id, version, status) in [("newer", 2, "delivered"), ("older", 1, "skipped")] {
            let event =
                self.publish(endpoint, id, json!({"order": 1, "version": version}).to_string().as_bytes()).await;
            account.delivery_becomes(&event, status).await;
            account.delivery_becomes(&event, "failed").await;
        }
        endpoint.try_post_as("newer", "issues", r#"{"order":1,"version":2}"#).await.unwrap().event("duplicate");
        assert_eq!(endpoint.signing_with("wrong").post("forged").await.status, 401);
        until("the rejection", async || !account.list("/v1/rejections").await.is_empty()).await;
        let older = self.events.keys().next_back();
        account
            .job("/v1/replays", json!({"select": {"event_ids": [older], "delivery_status": "pending"}, "new_id": true}))
            .await;
        let erased = endpoint.publish().await;
        account.delivery_becomes(&erased, "delivered").await;
        account.delivery_becomes(&erased, "failed").await;
        account.job("/v1/erasures", json!({"select": {"event_ids": [erased]}})).await;
    }

    async fn publish(&mut self, endpoint: &Endpoint, id: &str, body: &[u8]) -> String {
        let sender = endpoint.signer(body).with("x-github-delivery", id);
        let event = sender.send("POST", "", body.to_vec()).await.event("accepted");
        self.events.insert(event.clone(), (id.into(), body.into()));
        event
    }

    async fn read_lists(&mut self, account: &Account) {
        let mut paths: Vec<_> = LISTS.split(' ').map(|list| format!("/v1/{list}")).collect();
        let ended = account.list("/v1/deliveries").await.into_iter().filter(|it| it["attempts"].as_u64() > Some(0));
        paths.extend(ended.map(|delivery| format!("/v1/deliveries/{}/attempts", text(&delivery["id"]))));
        for path in paths {
            let mut rows = account.list(&path).await;
            assert!(!rows.is_empty(), "{path}");
            // It is worked out from the time of day.
            rows.iter_mut().for_each(|row| drop(row.as_object_mut().unwrap().remove("health")));
            self.lists.insert(path, rows);
        }
    }
}

async fn make_people(account: &Account) {
    let (_, member) = account.member(EMAIL, "developer").await;
    member.post("/v1/me/totp", json!({"password": PASSWORD})).await.expect(200);
    let issuer = Issuer::start().await;
    issuer.serve(account, Some("viewer")).await;
    issuer.sign_in(account, Some(&account.id), "signed-on@example.com").await;
    sign_in(account, "stranger@example.com", PASSWORD).await.expect(401);
}
