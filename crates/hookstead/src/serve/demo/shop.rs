//! A second demo account that gives the console something to show: three providers send to it, and of its three
//! receivers one is sound, one is flaky and one refuses Stripe's refunds.

use std::{
    net::SocketAddr,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use actix_web::{HttpResponse, web};
use domain::{AccountScope, Clock, Secret};
use providers::{Key, Sample, Verification, Verifier};
use serde_json::json;
use sqlx::PgConnection;
use tenant_config::Installation;
use tokio::time::sleep;

use super::setup;
use crate::local_http;

const FIRST_BURST: u64 = 60;
/// About an hour's worth, after which the demo falls quiet.
const EVENTS: u64 = 3000;
const STRIPE_TYPES: [&str; 5] =
    ["invoice.paid", "payment_intent.succeeded", "customer.created", "charge.refunded", "checkout.session.completed"];

pub(super) struct Shop {
    pub(super) scope: AccountScope,
    senders: Vec<Sender>,
}

struct Sender {
    provider: &'static str,
    url: String,
    verifier: Verifier,
    key: Key,
}

impl Shop {
    pub(super) async fn open(
        db: &mut PgConnection,
        installation: &Installation,
        local_url: &str,
        receiver: SocketAddr,
    ) -> anyhow::Result<Self> {
        let scope = setup::account(db, installation, "Demo shop").await?;
        let mut senders = Vec::new();
        for (name, provider) in [("Payments", "stripe"), ("Storefront", "shopify"), ("Repository", "github")] {
            let (url, secret) = setup::endpoint(db, installation.tenant(scope), name, provider).await?;
            let verifier = Verifier::new(provider.parse()?, &Verification::default())?;
            let url = url.replacen(&installation.public_url, local_url, 1);
            senders.push(Sender { provider, url, key: verifier.key(&secret)?, verifier });
        }
        for (name, path) in [("Billing service", "sound"), ("Warehouse", "flaky"), ("Accounting", "picky")] {
            let url = format!("http://{receiver}/shop/{path}");
            let settings = json!({ "name": name, "url": url, "retry_schedule": ["2s", "10s"] });
            setup::destination(db, installation.tenant(scope), settings).await?;
        }
        Ok(Self { scope, senders })
    }

    /// Now and then a request is sent twice, or signed with the wrong secret.
    pub(super) async fn send_traffic(&self, clock: &Clock) -> anyhow::Result<()> {
        for (nth, sender) in (1..=EVENTS).zip(self.senders.iter().cycle()) {
            let wrong_key = sender.verifier.key(&Secret::random_token("whsec_"))?;
            let sample = sender.sample(nth, if nth % 23 == 0 { &wrong_key } else { &sender.key }, clock)?;
            if nth % 10 == 0 {
                local_http::post(sample.clone()).await?;
            }
            local_http::post(sample).await?;
            if nth > FIRST_BURST {
                sleep(Duration::from_millis(400 + nth / 40 % 5 * 400)).await;
            }
        }
        Ok(())
    }
}

impl Sender {
    fn sample(&self, nth: u64, key: &Key, clock: &Clock) -> anyhow::Result<Sample> {
        let now = clock.now();
        let stripe_event = json!({
            "id": format!("evt_{}", now.timestamp_micros()),
            "object": "event",
            "type": STRIPE_TYPES.iter().cycle().nth(nth as usize),
            "created": now.timestamp(),
            "livemode": false,
            "data": { "object": { "customer": format!("cus_{}", nth % 17), "amount": 900 + nth * 37 % 9000, "currency": "eur" } },
        });
        let body = (self.provider == "stripe").then(|| stripe_event.to_string().into_bytes());
        Ok(self.verifier.sample(&self.url, Some(key), body, now)?)
    }
}

pub(super) async fn receive(temper: web::Path<String>, requests: web::Data<AtomicU64>, body: String) -> HttpResponse {
    // Multiplying by a large odd number scatters the count, so that the receivers' failures and delays show no pattern.
    let chance = (requests.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % 100;
    sleep(Duration::from_millis(15 + chance * chance / 50)).await;
    match temper.as_str() {
        "flaky" if chance < 30 => HttpResponse::ServiceUnavailable().body("upstream connect error"),
        "picky" if body.contains("charge.refunded") => {
            HttpResponse::InternalServerError().json(json!({ "error": "no ledger account for refunds" }))
        }
        _ => HttpResponse::Ok().json(json!({ "received": true })),
    }
}
