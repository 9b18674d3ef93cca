//! Without mail, an admin can put anyone's address on a user of their own. That must gain them nothing.

use crate::support::*;

const EMAIL: &str = "owner@example.com";
const SQUATTERS: &str = "the squatter's password";

async fn redeem(relay: &Pair, link: &str, password: &str) -> Reply {
    relay.visitor().post("/v1/links/redeem", json!({"token": link, "password": password})).await
}

async fn join(relay: &Pair, account: &Account, email: &str, password: &str) -> Reply {
    redeem(relay, &account.create_link(email, "viewer").await, password).await
}

async fn signed_in(relay: &Pair, password: &str) -> Client {
    relay.visitor().bearing(text(&sign_in(&relay.visitor(), EMAIL, password).await.expect(201)["access_token"]))
}

async fn accounts_opened_by(relay: &Pair, password: &str) -> Vec<String> {
    let me = signed_in(relay, password).await.read("/v1/me").await;
    me["accounts"].as_array().unwrap().iter().map(|it| text(&it["id"]).to_owned()).collect()
}

async fn operators_invitation(relay: &Pair) -> (String, String) {
    let created = relay.operator().create("/v1/admin/accounts", json!({"name": "Own", "owner_email": EMAIL})).await;
    (text(&created["id"]).to_owned(), text(&created["invitation"]["url"]).to_owned())
}

#[tokio::test]
async fn taking_an_address_first_neither_blocks_its_owner_nor_gets_what_is_meant_for_them() {
    let relay = Pair::start().await;
    let (lair, employer, operator) = (relay.account().await, relay.account().await, relay.operator());
    let squatter = join(&relay, &lair, EMAIL, SQUATTERS).await.expect(200);
    let owner = join(&relay, &employer, EMAIL, PASSWORD).await.expect(200);
    assert!(owner["id"] != squatter["id"] && owner["email_proven"] == false);

    let (own, link) = operators_invitation(&relay).await;
    let proven = redeem(&relay, &link, PASSWORD).await.expect(200);
    assert_eq!((&proven["id"], &proven["email_proven"]), (&owner["id"], &json!(true)));
    assert_eq!(accounts_opened_by(&relay, PASSWORD).await, [employer.id.clone(), own]);
    assert_eq!(accounts_opened_by(&relay, SQUATTERS).await, [lair.id.as_str()]);

    let (_, link) = operators_invitation(&relay).await;
    for wrong in [SQUATTERS, "a slip of the finger"] {
        assert_eq!(redeem(&relay, &link, wrong).await.invalid_field(), "password", "a proven address has one user");
    }
    let path = format!("/v1/admin/users/{}", text(&squatter["id"]));
    assert_eq!(operator.patch(&path, json!({"operator": true})).await.expect(409)["code"], "email_unproven");

    let reset = operator.create(&format!("{path}/password-reset"), json!({})).await;
    assert_eq!(redeem(&relay, text(&reset["url"]), PASSWORD).await.invalid_field(), "password");
    assert_eq!(redeem(&relay, text(&reset["url"]), "something else").await.expect(200), squatter);
    operator.delete(&path).await.expect(204);
    assert_eq!(redeem(&relay, &link, PASSWORD).await.expect(200), proven);
}

#[tokio::test]
async fn a_link_that_proves_nothing_does_not_tell_whether_an_address_has_a_user() {
    let relay = Pair::launching(|url| Launch::on(url).flags(&["--signup"])).await;
    let (lair, other) = (relay.account().await, relay.account().await);
    redeem(&relay, &operators_invitation(&relay).await.1, PASSWORD).await.expect(200);
    other.member("unproven@example.com", "viewer").await;

    let mut seen = Vec::new();
    for email in [EMAIL, "unproven@example.com", "nobody@example.com"] {
        let signup = relay.visitor().post("/v1/signups", json!({"email": email, "account_name": "x"})).await;
        let (signup, invitation) = (signup.expect(202), lair.create_link(email, "viewer").await);
        let mut replies = Vec::new();
        for (link, password) in
            [(&*invitation, "short"), (&invitation, SQUATTERS), (text(&signup["url"]), "one more guess")]
        {
            let reply = redeem(&relay, link, password).await;
            replies.push(json!([reply.status, reply.json["detail"], reply.json["email_proven"], reply.json["totp"]]));
        }
        seen.push(replies);
    }
    assert_eq!((&seen[0], &seen[1], &seen[2][1][0]), (&seen[2], &seen[2], &json!(200)));
    let salts =
        format!("(SELECT DISTINCT split_part(password_hash, '$', 5) FROM users WHERE email = '{EMAIL}') AS salts");
    assert_eq!(relay.db.count(&salts).await, 1, "each further salt would make a sign-in take longer");
}

#[tokio::test]
async fn a_namesake_gets_no_more_guesses_by_changing_their_own_password() {
    let relay = Pair::start().await;
    let (lair, employer) = (relay.account().await, relay.account().await);
    join(&relay, &employer, EMAIL, PASSWORD).await.expect(200);
    join(&relay, &lair, EMAIL, SQUATTERS).await.expect(200);
    let squatter = signed_in(&relay, SQUATTERS).await;
    let change = async |old: &str, new: &str| {
        squatter.post("/v1/me/password", json!({"password": old, "new_password": new})).await
    };
    assert_eq!(change(PASSWORD, SQUATTERS).await.invalid_field(), "password");
    assert_eq!(change(SQUATTERS, PASSWORD).await.invalid_field(), "new_password");

    for _ in 0..7 {
        sign_in(&squatter, EMAIL, "a guess").await.expect(401);
        change(SQUATTERS, SQUATTERS).await.expect(204);
    }
    change(SQUATTERS, "the eleventh choice").await.expect(429);
    for status in [401, 401, 429] {
        sign_in(&squatter, EMAIL, "a guess").await.expect(status);
    }
}
