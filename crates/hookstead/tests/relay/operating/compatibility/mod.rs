//! A client that was generated from `openapi/released.json` must go on working. `scripts/freeze-release` renews it.

mod operations;
mod schemas;

use std::fs;

use self::operations::breaks;
use super::support::in_project;
use crate::support::{Value, json};

#[test]
fn the_api_does_not_break_the_released_documents_clients() {
    let released = serde_json::from_slice(&fs::read(in_project("openapi/released.json")).unwrap()).unwrap();
    assert_eq!(breaks(&released, api::document()), [""; 0]);
}

/// Today's document with one value set, or removed if it is null. `NAME:` stands for a schema, `LIST` and `CREATE`
/// for two operations.
fn changed(place: &str, value: Value) -> Value {
    let place = match place.split_once(':') {
        Some((schema, rest)) => format!("/components/schemas/{schema}{rest}"),
        None => place.replace("LIST", "/paths/~1v1~1api-keys/get").replace("CREATE", "/paths/~1v1~1api-keys/post"),
    };
    let (mut document, (parent, key)) = (api::document().clone(), place.rsplit_once('/').unwrap());
    match (document.pointer_mut(parent).unwrap_or_else(|| panic!("no {parent}")), value) {
        (Value::Array(list), Value::Null) => drop(list.remove(key.parse().unwrap())),
        (Value::Array(list), value) => list.push(value),
        (object, Value::Null) => drop(object.as_object_mut().unwrap().remove(key).unwrap()),
        (object, value) => object[key] = value,
    }
    document
}

#[test]
fn each_kind_of_break_is_found() {
    let parameter = json!({"in": "query", "name": "new", "required": true, "schema": {"type": "string"}});
    for (place, value, expected) in [
        ("CREATE", json!(null), "post /v1/api-keys is gone"),
        ("CREATE/operationId", json!("renamed"), "another operationId"),
        ("/paths/~1healthz/get/security", json!(null), "other credentials"),
        ("CREATE/responses/201", json!(null), "201 is gone"),
        ("CREATE/responses/202", json!({"description": "Accepted"}), "202 is a new way to succeed"),
        ("CREATE/responses/201/content", json!({"text/plain": {}}), "application/json is gone"),
        ("LIST/requestBody", json!({"required": true}), "needs a body"),
        ("LIST/parameters/0", json!(null), "query limit is gone"),
        ("LIST/parameters/-", parameter, "query new is now required"),
        ("LIST/parameters/0/schema/maximum", json!(100), "maximum is tighter"),
        ("LIST/parameters/0/schema/default", json!(10), "another default"),
        ("NewApiKey:/properties/expires_at", json!(null), ".expires_at is gone"),
        ("NewApiKey:/required/-", json!("expires_at"), ".expires_at is now required"),
        ("NewApiKey:/properties/name", json!({"type": "integer"}), ".name no longer takes string"),
        ("Role:/enum/0", json!(null), "no longer takes the value"),
        ("Secret:/minLength", json!(8), "minLength is tighter"),
        ("Auth:/oneOf/0", json!(null), ".auth"),
        ("Event:/properties/received_at", json!(null), ".received_at is gone"),
        ("Event:/properties/received_at/format", json!("date"), "another format"),
        ("Event:/properties/received_at/type", json!(["string", "null"]), ".received_at may now be null"),
        ("Destination:/allOf/1/required/0", json!(null), ".id may now be absent"),
        ("FieldError:/properties/field/type", json!("integer"), ".errors[].field may now be integer"),
    ] {
        let found = breaks(api::document(), &changed(place, value));
        assert!(found.iter().any(|it| it.contains(expected)), "{place}: {found:#?}");
    }
}

#[test]
fn additions_break_nothing() {
    for (place, value) in [
        ("/paths/new", json!({"get": {}})),
        ("LIST/parameters/-", json!({"in": "query", "name": "new", "schema": {"type": "string"}})),
        ("LIST/parameters/0/schema/maximum", json!(1000)),
        ("NewApiKey:/properties/new", json!({"type": "string"})),
        ("NewApiKey:/required/0", json!(null)),
        ("Event:/properties/new", json!({"type": "string"})),
        ("Role:/enum/-", json!("auditor")),
    ] {
        assert_eq!(breaks(api::document(), &changed(place, value)), [""; 0], "{place}");
    }
}
