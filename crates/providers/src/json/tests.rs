use serde_json::json;

use super::*;

fn text(body: impl AsRef<[u8]>, pointer: &str) -> Option<Vec<u8>> {
    Value::document(body.as_ref()).text_at(pointer).map(Cow::into_owned)
}

#[test]
fn a_value_is_found_where_its_pointer_leads() {
    let cases = [
        (r#"{"data":{"id":"inner"},"id":"outer"}"#, "/id", "outer"),
        (r#"{"note":"\"id\":\"no\" }] \\","id":"yes"}"#, "/id", "yes"),
        ("\u{feff}\r\n{ \"a\" :\t[ 1 , { \"b\" : 2 } ] }", "/a/1/b", "2"),
        (r#"{"\u0069d":"escaped name"}"#, "/id", "escaped name"),
        (r#"{"a/b":{"~1":{"":"odd names"}}}"#, "/a~1b/~01/", "odd names"),
        (r#"{"id":"first","id":"second"}"#, "/id", "first"),
        (r#"{"id":"\ud83d\ude80\u0000\n\/"}"#, "/id", "🚀\0\n/"),
        (r#"{"id":123456789012345678901234567890.10e400}"#, "/id", "123456789012345678901234567890.10e400"),
        (r#"{"id":"before the damage", oops"#, "/id", "before the damage"),
    ];
    for (body, pointer, expected) in cases {
        assert_eq!(text(body, pointer), Some(expected.into()), "{body}");
    }
}

#[test]
fn what_names_nothing_has_no_text() {
    let blank = [r#"{"id":null}"#, r#"{"id":""}"#, r#"{"id":true}"#, r#"{"id":{"id":1}}"#, r#"[{"id":1}]"#];
    let damaged = ["", "id=1", r#"{"id":12"#, r#"{"id":"cut"#, r#"{"id":"cut\"#, r#"{"id":"\x"}"#, r#"{"a" 1,"id":1}"#];
    for body in blank.into_iter().chain(damaged) {
        assert_eq!(text(body, "/id"), None, "{body}");
    }
}

#[test]
fn ids_that_are_not_unicode_stay_distinct() {
    assert_eq!(text(r#"{"id":"\ud800"}"#, "/id").unwrap(), b"\xed\xa0\x80");
    assert_eq!(text(r#"{"id":"\udfff\ud800\u0041"}"#, "/id").unwrap(), b"\xed\xbf\xbf\xed\xa0\x80A");
    assert_eq!(text(b"{\"id\":\"\xff\xfe\"}", "/id").unwrap(), b"\xff\xfe");
}

#[test]
fn any_depth_is_skipped_without_recursion() {
    let depth = 1_000_000;
    let body = format!(r#"{{"deep":{}{},"id":7}}"#, "[".repeat(depth), "]".repeat(depth));
    assert_eq!(text(body, "/id").unwrap(), b"7");
}

#[test]
fn sole_members_refuses_a_namesake_however_it_is_spelt() {
    let read = |body: &str| Value::document(body.as_bytes()).sole_members(["id"]).map(|[id]| id.is_some()).ok();
    assert_eq!(read(r#"{"id":1,"other":1,"other":2}"#), Some(true));
    assert_eq!(read(r#"{"other":1}"#), Some(false));
    for body in [r#"{"id":1,"id":2}"#, r#"{"id":1,"\u0069d":2}"#, r#"{"ID":2}"#, r#"{"id":1 /**/,"id":2}"#] {
        assert_eq!(read(body), None, "{body}");
    }
}

#[test]
fn setting_a_member_leaves_every_other_byte() {
    let set = |body: &str| with_member(body.as_bytes(), "/in", "n", "9").map(|body| String::from_utf8(body).unwrap());
    assert_eq!(set(r#"{"in": {"n" : [1] }} "#).unwrap(), r#"{"in": {"n" : 9 }} "#);
    assert_eq!(set(r#"{"in": { "a":1}}"#).unwrap(), r#"{"in": {"n":9, "a":1}}"#);
    assert_eq!(set(r#"{"in": { }}"#).unwrap(), r#"{"in": {"n":9 }}"#);
    assert!(set(r#"{"in": []}"#).is_err());
}

const NAMES: [&str; 4] = ["a", "b", "0", "1"];

fn random_json(random: &mut fastrand::Rng, depth: u8) -> serde_json::Value {
    match random.u8(..if depth == 0 { 3 } else { 9 }) {
        0 => json!(random.i32(..)),
        1 => json!(random.choice([None, Some(true)])),
        2 => (0..random.u8(..6))
            .filter_map(|_| random.choice(["\"", "\\", "{", "]", ",", "é", "\n"]))
            .collect::<String>()
            .into(),
        3 | 4 => (0..random.u8(..3)).map(|_| random_json(random, depth - 1)).collect(),
        _ => (0..random.u8(..6)).map(|_| (random.choice(NAMES).unwrap(), random_json(random, depth - 1))).collect(),
    }
}

#[test]
fn several_pointers_at_once_find_what_a_real_parser_finds() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut found_count = 0;
    for _ in 0..5000 {
        let tree = json!({"a": random_json(&mut random, 3), "b": random_json(&mut random, 3)});
        let body = if random.bool() { format!("{tree}") } else { format!("{tree:#}") };
        let mut pointer = || (0..random.u8(1..5)).map(|_| format!("/{}", random.choice(NAMES).unwrap())).collect();
        let pointers: [String; 4] = std::array::from_fn(|_| pointer());

        let found = Value::document(body.as_bytes()).find_each(pointers.iter().map(String::as_str));
        for (pointer, value) in pointers.iter().zip(found) {
            let value = value.map(|value| serde_json::from_slice(value.source().unwrap()).unwrap());
            assert_eq!(value.as_ref(), tree.pointer(pointer), "{pointer} in {body}");
            found_count += usize::from(value.is_some());
        }
    }
    assert!(found_count > 2000, "only {found_count} pointers led anywhere");
}
