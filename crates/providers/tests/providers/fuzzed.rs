//! The fuzzers' properties on ordinary inputs, and on each that has broken one.

#[path = "../../../../fuzz/properties/cursors.rs"]
mod cursors;
#[path = "../../../../fuzz/properties/durations.rs"]
mod durations;
#[path = "../../../../fuzz/properties/filters.rs"]
mod filters;
#[path = "../../../../fuzz/properties/ids.rs"]
mod ids;
#[path = "../../../../fuzz/properties/signatures.rs"]
mod signatures;

use domain::Headers;
use providers::Filter;

#[test]
fn the_properties_hold_for_ordinary_inputs() {
    for (request, part) in (0..64).flat_map(|request| (0..6).map(move |part| (request, part))) {
        for edit in [&[0, 0][..], &[9, 1], b"\x00\xff\x01", b"\xff\x00,v1=00"] {
            signatures::check(&[&[request, part], edit].concat());
        }
    }
    ids::check(b"/a\n/b/1\n{\"b\":[0,{\"c\":1}],\"a\":\"\\u0061\",\"a\":2}");
    filters::check(b"{\"or\":[{\"pointer\":\"/a\",\"gt\":1},{\"pointer\":\"/b\",\"in\":[null]}]}\n{\"a\":1.5}");
    filters::check(b"-1e3\n-999");
    for typed in ["90", "1.5h", "2026-12-01T09:30:00+02:00", "2016-12-31T23:59:60Z"] {
        durations::check(typed.as_bytes());
    }
    for typed in ["\u{2}250", "250", "019b5481c2e07a3c8d41f06b92c7e5a1", "MSG_019b5481c2e07a3c8d41f06b92c7e5a1"] {
        cursors::check(typed.as_bytes());
    }
}

#[test]
fn an_index_has_no_sign_and_no_leading_zero() {
    ids::check(b"/01\n/+0\n[7,8]");
}

#[test]
fn a_number_that_would_lose_digits_is_refused_and_compares_exactly_in_quotes() {
    for number in ["18446744073709551615", "18446744073709551617", "-9223372036854775809"] {
        filters::check(format!("0\n{number}").as_bytes());
    }
    let read = |test: &str| serde_json::from_str::<Filter>(&format!(r#"{{"pointer": "/id", {test}}}"#));
    for test in [r#""equals": 18446744073709551617"#, r#""in": [1, 18446744073709551617]"#] {
        assert!(read(test).unwrap_err().to_string().contains("put it in quotes"), "{test}");
    }
    let filter = read(r#""gte": "18446744073709551617""#).unwrap();
    let passes = |id: &str| filter.passes(&Headers::default(), format!(r#"{{"id":{id}}}"#).as_bytes());
    assert_eq!((passes("18446744073709551616"), passes("18446744073709551617")), (false, true));
}
