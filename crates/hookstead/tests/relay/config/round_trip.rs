use aws_lc_rs::{encoding::AsDer, rsa};
use base64::{Engine, prelude::BASE64_STANDARD};

use super::*;

const EVERYTHING: &str = include_str!("everything.yaml");
/// A file may have these, and an export never does.
const ONLY_READ: [&str; 2] = ["/destinations/transform/file", "/destinations/secret"];
const MARKER: &str = "secret-marker";
const SCRIPT: &str =
    "  // Indented, with a tab:\t.\nfunction transform(event) {\n  return { body: `${event.type}: #1` };\n}\n\n";

/// The values of the secrets, by the ends of their variables' names.
fn secrets() -> Vec<(&'static str, String)> {
    let der = rsa::KeyPair::generate(rsa::KeySize::Rsa2048).unwrap().as_der().unwrap();
    let rsa_key =
        format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", BASE64_STANDARD.encode(der.as_ref()));
    let service_account = json!({"type": "service_account", "client_email": "a@example.com", "private_key": rsa_key, "token_uri": "http://127.0.0.1:9/token"});
    let client = Authority::new().issue("client");
    let (certificate, url) = (client.cert.pem(), format!("https://127.0.0.1:9/hooks?token={MARKER}"));
    let by_ending = [
        ("RSA_KEY CREDENTIAL", rsa_key),
        ("SERVICE_ACCOUNT SERVICE_ACCOUNT_JSON", service_account.to_string()),
        ("CERTIFICATE _CA _CLIENT_CERT", certificate),
        ("_CLIENT_KEY {KEY", client.signing_key.serialize_pem()),
        ("_URL", url),
        ("{SIGNING", format!("whsec_{}", BASE64_STANDARD.encode([7; 24]))),
    ];
    by_ending.into_iter().flat_map(|(endings, value)| endings.split(' ').map(move |it| (it, value.clone()))).collect()
}

fn checkout_of(yaml: &str, secrets: &[(&str, String)]) -> Checkout {
    let names = yaml.split('$').filter_map(|rest| Some(rest.split_once('}')?.0).filter(|it| it.starts_with('{')));
    names.fold(Checkout::with(yaml), |checkout, name| {
        let value = secrets.iter().find(|(ending, _)| name.ends_with(ending)).map_or(MARKER, |(_, value)| value);
        checkout.set(&name[1..], value)
    })
}

/// Every field that a schema has, at any depth, but for those inside the ones that have many alternatives.
fn fields_of(schema: &Value, path: &str, found: &mut Vec<String>) {
    if let Some(reference) = schema["$ref"].as_str() {
        return fields_of(api::config_schema().pointer(&reference[1..]).unwrap(), path, found);
    }
    let inner = schema["oneOf"].as_array().into_iter().flatten().chain(schema.get("items"));
    inner.for_each(|schema| fields_of(schema, path, found));
    for (key, schema) in schema["properties"].as_object().into_iter().flatten() {
        found.push(format!("{path}/{key}"));
        if !["verification", "type_from", "key"].contains(&key.as_str()) {
            fields_of(schema, &format!("{path}/{key}"), found);
        }
    }
}

fn has_field(value: &Value, path: &str) -> bool {
    let Some((key, rest)) = path.strip_prefix('/').map(|path| path.split_at(path.find('/').unwrap_or(path.len())))
    else {
        return true;
    };
    match value {
        Value::Array(items) => items.iter().any(|item| has_field(item, path)),
        _ => value.get(key).is_some_and(|inner| has_field(inner, rest)),
    }
}

#[tokio::test]
async fn every_setting_comes_through_an_export_into_an_empty_account_and_no_secret_is_shown() {
    let relay = Relay::start_with(&["--smtp-url=smtp://127.0.0.1:9", "--roles=api"]).await;
    let (staging, production, secrets) = (relay.account().await, relay.account().await, secrets());
    let source = checkout_of(EVERYTHING, &secrets);
    source.write("reshape.js", SCRIPT);
    let (code, plan) = source.run(&staging, "diff").await;
    assert!(code == 2 && plan.contains("Plan: 14 to add, 0 to change, 0 to delete."), "{plan}");
    let applied = source.succeeds(&staging, "apply").await;
    assert_eq!(source.succeeds(&staging, "diff").await, "No changes.\n");
    assert_eq!(named(&staging, "destinations", "App").await["transform"]["script"], SCRIPT);

    let (mut fields, as_json) = (Vec::new(), staging.read("/v1/config").await);
    fields_of(api::config_schema(), "", &mut fields);
    fields.retain(|field| !has_field(&as_json, field) && !ONLY_READ.contains(&field.as_str()));
    assert_eq!(fields, [""; 0], "an export lacks these. Add each to everything.yaml");

    let exported = staging.shown("config export").await;
    for shown in [&plan, &applied, &exported, &staging.get("/v1/audit-log?limit=250").await.text()] {
        assert!(!["marker", "BEGIN", "whsec_"].iter().any(|secret| shown.contains(secret)), "{shown}");
    }
    assert_eq!(Checkout::with(&exported).succeeds(&staging, "diff").await, "No changes.\n");
    Checkout::with(&exported).fails_with(&production, "is not stored yet. Set the variable HOOKSTEAD_SECRET_").await;

    checkout_of(&exported, &secrets).succeeds(&production, "apply").await;
    assert_eq!(production.shown("config export").await, exported);
    assert_eq!(production.read("/v1/config").await, as_json);
    assert_eq!(
        named(&production, "destinations", "App").await["endpoint_ids"],
        json!([named(&production, "endpoints", "GitHub").await["id"]])
    );
}
