use providers::{CustomKey, FoundKey};
use serde_json::{Value, json};

use crate::support::{Sent, URL};

fn find(parts: &Value, sent: &Sent) -> Option<FoundKey> {
    let key: CustomKey = serde_json::from_value(parts.clone()).expect("a valid key");
    sent.as_request(|request| key.find(request))
}

fn form(body: &str) -> Sent {
    Sent::post(body).with_header("content-type", "application/x-www-form-urlencoded; charset=utf-8")
}

#[test]
fn each_kind_of_part_is_found() {
    let order = Sent::post(r#"{"paid":false,"id":12345678901234567890123}"#).with_header("x-shop", "north");
    let get = Sent { method: "GET".into(), ..Sent::post("").with_url(format!("{URL}?id=7")) };
    let parts = json!([{"pointer": "/id"}, {"header": "X-Shop"}, {"pointer": "/paid"}]);
    let cases = [
        (parts, order, "12345678901234567890123:north:false"),
        (json!([{"field": "id"}]), form("x=1&id=a+b"), "a b"),
        (json!([{"field": "id"}]), get, "7"),
        (json!(["body"]), Sent::post("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
    ];
    for (parts, sent, id) in cases {
        assert_eq!(find(&parts, &sent).unwrap().id, id.as_bytes(), "{parts}");
    }
}

#[test]
fn parts_that_look_alike_when_joined_make_different_keys() {
    let parts = json!([{"pointer": "/0"}, {"pointer": "/1"}]);
    let [left, right] = [r#"["a:b","c"]"#, r#"["a","b:c"]"#].map(|body| find(&parts, &Sent::post(body)).unwrap());
    assert_eq!(left.id, right.id);
    assert_ne!(left.dedup_key, right.dedup_key);
}

#[test]
fn one_missing_or_blank_part_means_no_key() {
    for value in ["null", r#""""#, "[]", "{ }", r#""cut"#] {
        let sent = Sent::post(format!(r#"{{"a":1,"b":{value}}}"#));
        assert_eq!(find(&json!([{"pointer": "/a"}, {"pointer": "/b"}]), &sent), None, "{value}");
    }
    assert_eq!(find(&json!([{"pointer": "/a"}]), &Sent::post("{}")), None);
    assert_eq!(find(&json!([{"header": "x-id"}]), &Sent::post("{}").with_header("x-id", " ")), None);
    assert_eq!(find(&json!([{"field": "id"}]), &form("id=")), None);
    assert_eq!(find(&json!(["body"]), &Sent::post("")), None);
}

#[test]
fn json_that_is_labelled_as_a_form_has_no_fields() {
    assert_eq!(find(&json!([{"field": "id"}]), &form(r#"{"link":"/orders?a=1&id=7"}"#)), None);
}

#[test]
fn a_key_is_stored_in_its_clean_form() {
    let typed = json!([{"header": " X-Id\n"}, {"pointer": " /a~1b "}, {"field": "Id"}, "Body"]);
    let key: CustomKey = serde_json::from_value(typed).unwrap();
    assert_eq!(json!(key), json!([{"header": "x-id"}, {"pointer": "/a~1b"}, {"field": "Id"}, "body"]));
}

#[test]
fn a_key_that_could_not_work_is_refused_with_its_place() {
    let cases = [
        (json!([]), ".", "from 1 to 8 parts"),
        (json!(vec!["body"; 9]), ".", "from 1 to 8 parts"),
        (json!(["body", {"pointer": "data.id"}]), "[1].pointer", "starts with a slash"),
        (json!([{"pointer": "/a~b"}]), "[0].pointer", "~0"),
        (json!([{"header": "x id"}]), "[0].header", "header's name"),
        (json!([{"header": "Authorization"}]), "[0].header", "credential"),
        (json!([{"field": "a".repeat(257)}]), "[0].field", "256 bytes"),
    ];
    for (parts, place, advice) in cases {
        let error = serde_path_to_error::deserialize::<_, CustomKey>(&parts).unwrap_err();
        assert_eq!(error.path().to_string(), place, "{parts}");
        assert!(error.inner().to_string().contains(advice), "{parts}: {error}");
    }
}
