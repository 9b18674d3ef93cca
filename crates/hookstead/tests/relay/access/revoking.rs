//! Access that is taken away is gone, and can always be taken away.

use crate::support::*;

async fn key_made_by(maker: &Client) -> (String, Client) {
    let key = maker.create("/v1/api-keys", json!({"name": "CI", "role": "admin"})).await;
    (text(&key["id"]).to_owned(), maker.bearing(text(&key["key"])))
}

async fn works(key: &Client) -> bool {
    key.get("/v1/account").await.status == 200
}

#[tokio::test]
async fn a_suspended_account_can_erase_data() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let event = account.endpoint().await.post(r#"{"email": "ada@example.com"}"#).await.event("accepted");
    let developer = account.key_with("developer").await;
    relay.operator().patch(&account.admin_path(), json!({"suspended": true})).await.expect(200);

    let erasure = json!({"select": {"q": "ada@example.com"}});
    assert_eq!(developer.post("/v1/erasures", erasure.clone()).await.expect(403)["code"], "forbidden");
    let receipt = account.job("/v1/erasures", erasure).await;
    assert_eq!((&receipt["status"], &receipt["processed"]), (&json!("done"), &json!(1)));
    assert_eq!(account.get(&format!("/v1/events/{event}/body")).await.status, 410);
    assert_eq!(account.post("/v1/replays", json!({"select": {}})).await.expect(403)["code"], "account_suspended");
}

#[tokio::test]
async fn a_suspended_account_can_take_access_away_and_grant_none() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let ((key_id, key), endpoint) = (key_made_by(&account).await, account.endpoint().await);
    let member = format!("/v1/members/{}", account.member("dev@example.com", "developer").await.0);
    let invitation = account.create("/v1/invitations", json!({"email": "new@example.com", "role": "admin"})).await;
    relay.operator().patch(&account.admin_path(), json!({"suspended": true})).await.expect(200);

    account.delete(&format!("/v1/api-keys/{key_id}")).await.expect(204);
    assert!(!works(&key).await);
    account.delete(&format!("/v1/invitations/{}", text(&invitation["id"]))).await.expect(204);
    account.post(&format!("{}/rotate-url", endpoint.path), json!({"overlap": "0s"})).await.expect(200);
    account.patch(&member, json!({"role": "viewer"})).await.expect(200);
    for refused in [
        account.patch(&member, json!({"role": "admin"})).await,
        account.post("/v1/api-keys", json!({"name": "x", "role": "admin"})).await,
    ] {
        assert_eq!(refused.expect(403)["code"], "account_suspended");
    }
    account.delete(&member).await.expect(204);
}

#[tokio::test]
async fn the_keys_that_a_member_made_are_revoked_with_their_role_unless_they_are_to_be_kept() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let (_, staying) = account.member("staying@example.com", "admin").await;
    let (_, others_key) = key_made_by(&staying).await;
    for (case, (method, path, body, are_kept)) in [
        ("DELETE", "members/ID", json!({}), false),
        ("PATCH", "members/ID", json!({"role": "developer"}), false),
        ("DELETE", "admin/users/ID", json!({}), false),
        ("DELETE", "members/ID?keep_keys=true", json!({}), true),
        ("PATCH", "members/ID", json!({"role": "developer", "keep_keys": true}), true),
        ("PATCH", "members/ID", json!({"role": "admin"}), true),
        ("DELETE", "admin/users/ID?keep_keys=true", json!({}), true),
    ]
    .into_iter()
    .enumerate()
    {
        let (id, leaving) = account.member(&format!("leaving{case}@example.com"), "admin").await;
        let (first_id, first) = key_made_by(&leaving).await;
        let (second_id, made_by_first) = key_made_by(&first).await;
        let ids = |keys: &[Value], field: &str| Vec::from_iter(keys.iter().map(|key| text(&key[field]).to_owned()));
        let (made, listed) = (vec![second_id, first_id], account.get(&format!("/v1/api-keys?created_by={id}")).await);

        let caller = if path.starts_with("admin") { relay.operator() } else { staying.clone() };
        let reply = caller.send(method, &format!("/v1/{}", path.replace("ID", &id)), body.to_string()).await;
        assert!(reply.status < 300, "{}", reply.text());
        assert_eq!([works(&first).await, works(&made_by_first).await], [are_kept; 2], "{method} {path} {body}");
        assert_eq!(ids(listed.expect(200)["data"].as_array().unwrap(), "id"), made);
        if method == "PATCH" {
            let revoked = ids(reply.json["revoked_keys"].as_array().unwrap(), "id");
            assert_eq!(revoked, if are_kept { Vec::new() } else { made.clone() });
        }
        let log = ids(&account.list("/v1/audit-log?action=api_key.revoked").await, "target");
        assert!(made.iter().all(|key| log.contains(key) != are_kept));
    }
    assert!(works(&account).await && works(&others_key).await);
}

#[tokio::test]
async fn the_command_that_removes_a_member_names_the_keys_that_went_with_them() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    account.member("staying@example.com", "admin").await;
    for (case, (flags, fate)) in [("", "Revoked"), (" keep_keys=true", "Kept")].into_iter().enumerate() {
        let (id, leaving) = account.member(&format!("leaving{case}@example.com"), "admin").await;
        let (key_id, _) = key_made_by(&leaving).await;
        let shown = account.shown(&format!("members delete {id}{flags}")).await;
        assert!(shown.contains(&format!("{fate} their API key {key_id} (CI).")), "{shown}");
    }
}

#[tokio::test]
async fn an_upgrade_learns_from_the_audit_log_who_made_each_key() {
    let relay = Relay::undistributed().await;
    let account = relay.account().await;
    let (id, member) = account.member("admin@example.com", "admin").await;
    key_made_by(&key_made_by(&member).await.1).await;
    key_made_by(&account).await;
    let undo = "
        ALTER TABLE api_keys DROP created_by;
        ALTER TABLE alert_messages DROP raises_alert; DROP INDEX alerts_that_are_muted;
    ";
    relay.db.execute(&[undo, include_str!("../../../../../migrations/0007_access.sql")].concat()).await;
    let makers = Vec::from_iter(account.list("/v1/api-keys").await.iter().map(|key| key["created_by"].clone()));
    assert_eq!(json!(makers), json!([null, id, id, null]));
}

#[tokio::test]
async fn a_member_who_is_being_removed_makes_no_last_key_or_invitation() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    for (path, body) in [
        ("/v1/api-keys", json!({"name": "x", "role": "admin"})),
        ("/v1/invitations", json!({"email": "alias@example.com", "role": "admin"})),
    ] {
        let (_, leaving) = account.member("leaving@example.com", "admin").await;
        let mut removal = relay.db.connect().await;
        let begin = "BEGIN; SELECT FROM accounts FOR UPDATE; DELETE FROM members";
        sqlx::raw_sql(begin).execute(&mut removal).await.unwrap();
        let (reply, _) = tokio::join!(leaving.post(path, body), async {
            relay.db.someone_waits().await;
            sqlx::raw_sql("COMMIT").execute(&mut removal).await.unwrap()
        });
        assert_eq!(reply.status, 403, "{path}");
    }
}

#[tokio::test]
async fn a_spare_invitation_is_no_way_back_for_a_former_operator() {
    let relay = Relay::start().await;
    let operator = relay.operator();
    let invite = async |email| operator.create("/v1/admin/invitations", json!({"email": email})).await;
    let redeem = async |invitation: &Value| {
        relay.node.visitor().post("/v1/links/redeem", json!({"token": invitation["url"], "password": PASSWORD})).await
    };
    redeem(&invite("first@example.com").await).await.expect(200);
    let (used, spare) = (invite("second@example.com").await, invite("second@example.com").await);
    let user = redeem(&used).await.expect(200);
    let later = invite("second@example.com").await;
    operator.patch(&format!("/v1/admin/users/{}", text(&user["id"])), json!({"operator": false})).await.expect(200);
    assert_eq!([redeem(&spare).await.status, redeem(&later).await.status], [404; 2]);

    let open = invite("third@example.com").await;
    let listed = operator.list("/v1/admin/invitations").await;
    assert_eq!(json!([listed.len(), listed[0]["id"], listed[0]["email"]]), json!([1, open["id"], "third@example.com"]));
    let path = format!("/v1/admin/invitations/{}", text(&open["id"]));
    assert_eq!((&operator.read(&path).await, &listed[0]["url"]), (&listed[0], &Value::Null));
    operator.delete(&path).await.expect(204);
    assert_eq!([redeem(&open).await.status, operator.delete(&path).await.status], [404; 2]);
}
