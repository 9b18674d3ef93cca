use std::{
    collections::{HashMap, HashSet},
    fs,
    sync::Mutex,
    time::Duration,
};

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, rt, web};
use checker::{Options, Report};
use clap::Parser;
use domain::Clock;
use providers::{Request, Verdict, Verification, Verifier};
use serde_json::Value;
use tempfile::TempDir;

const SECRET: &str = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3";

/// The one way in which a handler differs from a right and quick one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quirk {
    None,
    WorksLater,
    SlowToRefuse,
    ChecksThenWrites,
    KeysOnResource,
    KeysOnSignature,
    VerifiesNothing,
    MarksBeforeReading,
    IgnoresVersions,
}

#[derive(Default)]
struct Books {
    effects: usize,
    versions: HashMap<String, i64>,
}

struct Shop {
    quirk: Quirk,
    verifier: Verifier,
    folder: TempDir,
    seen: Mutex<HashSet<Vec<u8>>>,
    books: Mutex<Books>,
}

impl Shop {
    fn verified_id(&self, request: &HttpRequest, body: &[u8]) -> Option<Vec<u8>> {
        let headers: Vec<_> = request.headers().iter().map(|(name, value)| (name.as_str(), value.as_bytes())).collect();
        let request = Request { method: "POST", url: "http://localhost/", headers: &headers, body };
        let key = self.verifier.key(&SECRET.parse().unwrap()).unwrap();
        match self.verifier.check(&request, [&key].into_iter(), Clock::default().now()) {
            Verdict::Event(identity) => Some(identity.id.unwrap_or_else(|| body.to_vec())),
            _ => None,
        }
    }

    fn mark(&self, key: Vec<u8>) -> bool {
        self.seen.lock().unwrap().insert(key)
    }

    /// Each event has two effects, so that the checker has to learn how many.
    fn apply(&self, event: &Value) {
        let (resource, version) = (resource(event), event["created"].as_i64().unwrap_or_default());
        let mut books = self.books.lock().unwrap();
        books.effects += 2;
        self.publish("count", books.effects);
        let latest = books.versions.entry(resource.to_owned()).or_default();
        *latest = if self.quirk == Quirk::IgnoresVersions { version } else { version.max(*latest) };
        self.publish(resource, latest);
    }

    fn publish(&self, name: &str, value: impl ToString) {
        let draft = self.folder.path().join("draft");
        fs::write(&draft, value.to_string()).unwrap();
        fs::rename(draft, self.folder.path().join(name)).unwrap();
    }
}

fn resource(event: &Value) -> &str {
    event["data"]["object"]["id"].as_str().unwrap_or("unnamed")
}

/// Its pauses are the handler's behaviour, not the test's.
async fn handle(shop: web::Data<Shop>, request: HttpRequest, payload: web::Payload) -> HttpResponse {
    let header = |name| request.headers().get(name).unwrap().as_bytes().to_vec();
    let pause = |millis| rt::time::sleep(Duration::from_millis(millis));
    let is_marked_early = shop.quirk == Quirk::MarksBeforeReading && shop.mark(header("webhook-id"));
    let Ok(body) = payload.to_bytes().await else { return HttpResponse::BadRequest().finish() };

    let id = match (shop.verified_id(&request, &body), shop.quirk) {
        (Some(id), _) => id,
        (None, Quirk::VerifiesNothing) => header("webhook-id"),
        (None, quirk) => {
            pause(if quirk == Quirk::SlowToRefuse { 510 } else { 0 }).await;
            return HttpResponse::Unauthorized().finish();
        }
    };
    let event: Value = serde_json::from_slice(&body).unwrap();
    let is_new = match shop.quirk {
        Quirk::MarksBeforeReading => is_marked_early,
        Quirk::KeysOnResource => shop.mark(resource(&event).into()),
        Quirk::KeysOnSignature => shop.mark(header("webhook-signature")),
        Quirk::ChecksThenWrites => {
            let is_new = !shop.seen.lock().unwrap().contains(&id);
            pause(20).await;
            shop.mark(id);
            is_new
        }
        _ => shop.mark(id),
    };
    if is_new && shop.quirk == Quirk::WorksLater {
        rt::spawn(async move {
            pause(200).await;
            shop.apply(&event);
        });
    } else if is_new {
        shop.apply(&event);
    }
    HttpResponse::Ok().finish()
}

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    options: Options,
}

pub(crate) struct Handler {
    url: String,
    shop: web::Data<Shop>,
}

impl Handler {
    pub(crate) fn start(provider: Option<&str>, quirk: Quirk) -> Self {
        let provider = provider.unwrap_or("standard_webhooks").parse().unwrap();
        let verifier = Verifier::new(provider, &Verification::default()).unwrap();
        let folder = TempDir::new().unwrap();
        let shop = web::Data::new(Shop { quirk, verifier, folder, seen: Mutex::default(), books: Mutex::default() });
        shop.publish("count", 0);

        let served = shop.clone();
        let server = HttpServer::new(move || App::new().app_data(served.clone()).default_service(web::to(handle)));
        let server = server.workers(1).disable_signals().bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", server.addrs()[0]);
        rt::spawn(server.run());
        Self { url, shop }
    }

    pub(crate) fn count_command(&self) -> String {
        format!("cat '{}/count'", self.shop.folder.path().display())
    }

    pub(crate) async fn check(&self, arguments: &[&str]) -> anyhow::Result<Report> {
        let state = format!("cd '{}' && cat $HOOKSTEAD_RESOURCE 2>/dev/null", self.shop.folder.path().display());
        let commands = ["--count-command", &self.count_command(), "--state-command", &state];
        self.check_with_only(&[&commands, arguments].concat()).await
    }

    pub(crate) async fn check_with_only(&self, arguments: &[&str]) -> anyhow::Result<Report> {
        let always = ["check", &self.url, "--secret", SECRET, "--quiet", "20ms"];
        checker::check(&CommandLine::try_parse_from(always.iter().chain(arguments))?.options).await
    }
}

impl Drop for Handler {
    /// The server's thread keeps the shop until the process ends, and then no destructor runs.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.shop.folder.path());
    }
}
