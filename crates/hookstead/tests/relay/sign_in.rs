//! Passwords, tokens and the second factor.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use domain::Span;

use crate::support::*;

const EMAIL: &str = "dev@example.com";

fn cookie(reply: &Reply) -> String {
    reply.header("set-cookie").split(';').next().unwrap().to_owned()
}

async fn refresh(visitor: &Client, cookie: &str) -> Reply {
    visitor.with("cookie", cookie).post("/v1/sessions/refresh", json!({})).await
}

#[tokio::test]
async fn only_a_live_access_token_opens_anything() {
    let (relay, clock) = Relay::with_clock(&[]).await;
    let (visitor, elsewhere) = (relay.node.visitor(), Relay::start().await);
    relay.account().await.member(EMAIL, "admin").await;
    let reply = sign_in(&visitor, " Dev@Example.COM", PASSWORD).await;
    let (refresh_cookie, attributes) = (cookie(&reply), reply.header("set-cookie").to_owned());
    assert!(
        ["HttpOnly", "SameSite=Strict", "Path=/v1/sessions"].iter().all(|it| attributes.contains(it)),
        "{attributes}"
    );
    let session = reply.expect(201);
    let token = text(&session["access_token"]);
    assert_eq!(
        (visitor.bearing(token).read("/v1/me").await["email"].clone(), &session["expires_in"]),
        (json!(EMAIL), &json!(900))
    );

    let unsigned =
        format!("{}.{}.", BASE64_URL_SAFE_NO_PAD.encode(r#"{"alg":"none"}"#), token.split('.').nth(1).unwrap());
    for forged in [&unsigned, &token[..token.len() - 2], refresh_cookie.split_once('=').unwrap().1] {
        assert_eq!(visitor.bearing(forged).get("/v1/me").await.status, 401);
    }
    assert_eq!(refresh(&visitor, &format!("hookstead_refresh={token}")).await.status, 401);
    assert_eq!(elsewhere.node.visitor().bearing(token).get("/v1/me").await.status, 401);

    clock.advance(Span::seconds(901));
    assert_eq!(visitor.bearing(token).get("/v1/me").await.status, 401);
    let refreshed = refresh(&visitor, &refresh_cookie).await;
    visitor.bearing(text(&refreshed.json["access_token"])).read("/v1/me").await;
    clock.advance(Span::days(30));
    assert_eq!(refresh(&visitor, &cookie(&refreshed)).await.status, 401);
}

#[tokio::test]
async fn reusing_a_refresh_token_ends_the_sign_in_and_other_origins_cannot_use_one() {
    let relay = Relay::start().await;
    let visitor = relay.node.visitor();
    relay.account().await.member(EMAIL, "admin").await;
    let first = cookie(&sign_in(&visitor, EMAIL, PASSWORD).await);
    for foreign in [visitor.with("origin", "https://other.example"), visitor.with("sec-fetch-site", "same-site")] {
        assert_eq!(refresh(&foreign, &first).await.status, 403);
        assert_eq!(foreign.post("/v1/sessions", json!({"email": EMAIL, "password": PASSWORD})).await.status, 403);
    }
    let second = refresh(&visitor.with("origin", &relay.node.url), &first).await;
    assert_eq!((second.status, refresh(&visitor, &first).await.status), (200, 401));
    assert_eq!(refresh(&visitor, &cookie(&second)).await.status, 401);
    assert_eq!(visitor.bearing(text(&second.json["access_token"])).get("/v1/me").await.status, 401);
}

#[tokio::test]
async fn what_is_taken_away_fails_at_once_on_every_node() {
    let relay = Relay::start().await;
    let (other, account) = (relay.second_node().await, relay.account().await);
    let opens = async |client: &Client| client.at(&other.url).get("/v1/events").await.status;

    let key = account.key_with("viewer").await;
    assert_eq!(opens(&key).await, 200);
    let listed = &account.list("/v1/api-keys").await[0];
    assert!(
        listed["last_used_at"].is_string() && text(&listed["prefix"]).starts_with("hsk_") && listed["key"].is_null()
    );
    account.delete(&format!("/v1/api-keys/{}", text(&listed["id"]))).await.expect(204);
    assert_eq!(opens(&key).await, 401);

    let (id, first) = account.member(EMAIL, "developer").await;
    let again =
        async |password| first.bearing(text(&sign_in(&account, EMAIL, password).await.expect(201)["access_token"]));
    let (second, third) = (again(PASSWORD).await, again(PASSWORD).await);
    assert_eq!(
        third.list("/v1/sessions").await.iter().map(|it| it["current"] == true).collect::<Vec<_>>(),
        [true, false, false]
    );
    third.delete("/v1/sessions/current").await.expect(204);
    assert_eq!((opens(&second).await, opens(&third).await), (200, 401));

    let change = |old| json!({"password": old, "new_password": "another long one"});
    assert_eq!(first.post("/v1/me/password", change("a guess")).await.invalid_field(), "password");
    first.post("/v1/me/password", change(PASSWORD)).await.expect(204);
    assert_eq!(
        (opens(&first).await, opens(&second).await, opens(&again("another long one").await).await),
        (200, 401, 200)
    );

    account.delete(&format!("/v1/members/{id}")).await.expect(204);
    assert_eq!((opens(&first).await, opens(&again("another long one").await).await), (401, 404));
}

#[tokio::test]
async fn an_api_key_may_expire() {
    let (relay, clock) = Relay::with_clock(&[]).await;
    let account = relay.account().await;
    let expiring = |at| json!({"name": "x", "role": "viewer", "expires_at": at});
    assert_eq!(account.post("/v1/api-keys", expiring(clock.now())).await.invalid_field(), "expires_at");
    let key =
        account.bearing(text(&account.create("/v1/api-keys", expiring(clock.now() + Span::hours(1))).await["key"]));
    key.read("/v1/account").await;
    clock.advance(Span::hours(1));
    assert_eq!(key.get("/v1/account").await.status, 401);
}

#[tokio::test]
async fn failures_are_limited_by_user_and_address_and_tell_nothing_of_who_exists() {
    let (relay, clock) = Relay::with_clock(&["--trusted-proxy", "127.0.0.1"]).await;
    relay.account().await.member(EMAIL, "admin").await;
    let from = async |address: String, email: String, password: &str| {
        relay
            .node
            .visitor()
            .with("x-forwarded-for", address)
            .post("/v1/sessions", json!({"email": email, "password": password}))
            .await
    };
    let mut answers = Vec::new();
    for email in [EMAIL, "nobody@example.com"] {
        let mut replies = join_all((0..14).map(|n| from(format!("192.0.2.{n}"), email.to_owned(), "a guess"))).await;
        replies.sort_by_key(|reply| reply.status);
        answers.push(replies.iter().map(|reply| (reply.status, reply.text())).collect::<Vec<_>>());
    }
    assert_eq!((answers[0][9].0, answers[0][13].0, &answers[0][..10]), (401, 429, &answers[1][..10]));
    assert_eq!(answers[1][13].0, 429);
    let locked = from("198.51.100.1".into(), EMAIL.into(), PASSWORD).await;
    assert!(locked.status == 429 && locked.header("retry-after").parse::<u32>().unwrap() <= 900);
    clock.advance(Span::minutes(15));
    from("198.51.100.1".into(), EMAIL.into(), PASSWORD).await.expect(201);

    for n in 0..50 {
        from(format!("2001:db8::{n}"), format!("user{n}@example.com"), "a guess").await.expect(401);
    }
    from("2001:db8::ffff".into(), EMAIL.into(), PASSWORD).await.expect(429);
}

#[tokio::test]
async fn totp_takes_each_code_and_each_recovery_code_once() {
    let (relay, clock) = Relay::with_clock(&[]).await;
    let (_, me) = relay.account().await.member(EMAIL, "admin").await;
    let enrolment = me.post("/v1/me/totp", json!({"password": PASSWORD})).await.expect(200);
    let app = totp_rs::Builder::new()
        .with_secret(totp_rs::Secret::try_from_base32(text(&enrolment["secret"])).unwrap())
        .build()
        .unwrap();
    let code = || app.generate(clock.now().timestamp().unsigned_abs()).to_string();
    let with = async |code: &str| {
        relay
            .node
            .visitor()
            .post("/v1/sessions", json!({"email": EMAIL, "password": PASSWORD, "code": code}))
            .await
            .status
    };

    sign_in(&me, EMAIL, PASSWORD).await.expect(201);
    assert_eq!(me.post("/v1/me/totp/confirm", json!({"code": "12345"})).await.invalid_field(), "code");
    let recovery = me.post("/v1/me/totp/confirm", json!({"code": code()})).await.expect(200)["recovery_codes"].clone();
    assert_eq!(sign_in(&me, EMAIL, PASSWORD).await.expect(401)["code"], "totp_required");

    clock.advance(Span::minutes(1));
    let (now, spare) = (code(), text(&recovery[3]).to_uppercase());
    assert_eq!(
        [with(&format!("{} {}", &now[..3], &now[3..])).await, with(&now).await, with(&spare).await, with(&spare).await],
        [201, 401, 201, 401]
    );
    me.post("/v1/me/totp/disable", json!({"password": PASSWORD})).await.expect(204);
    sign_in(&me, EMAIL, PASSWORD).await.expect(201);
}
