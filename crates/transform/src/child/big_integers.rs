//! Finds the integers in a JSON text that a JavaScript number may be too small for.
//!
//! `JSON.parse` rounds them, and a reviver that kept their digits would make it several times as slow. So `runner.js` parses
//! without one, and then follows the steps from here to put each integer back.

/// An integer with fewer digits is less than 2^53.
const LEAST_DIGITS: usize = 16;
/// The engine runs out of stack long before this, so it could not parse a deeper text.
const MOST_DEPTH: usize = 1 << 16;

/// Where the scan stands in an array or an object.
enum Place<'a> {
    Index(usize),
    /// As it is written, with its quotes. It is `None` until the next key has been read.
    Key(Option<&'a str>),
}

/// Gives a JSON list of steps. `[depth, key]` enters a member of the holder at that depth, and `[depth, key, digits]` names
/// an integer in it. The holder at depth 0 is a list that holds the whole value. The list is valid if the text is.
pub(super) fn steps_to(json: &str) -> String {
    let (bytes, mut at) = (json.as_bytes(), 0);
    // The steps so far have entered the first `entered` of the places.
    let (mut places, mut entered, mut steps) = (vec![Place::Index(0)], 0, Vec::new());
    while let (Some(&byte), Some(depth @ ..MOST_DEPTH)) = (bytes.get(at), places.len().checked_sub(1)) {
        let start = at;
        at += 1;
        entered = entered.min(depth);
        match (byte, &mut places[depth]) {
            (b'[', _) => places.push(Place::Index(0)),
            (b'{', _) => places.push(Place::Key(None)),
            (b']' | b'}', _) => drop(places.pop()),
            (b',', Place::Index(index)) => *index += 1,
            (b',', Place::Key(key)) => *key = None,
            (b'"', place) => {
                at = end_of_string(bytes, at);
                if let Place::Key(key @ None) = place {
                    *key = json.get(start..at);
                }
            }
            (b'-' | b'0'..=b'9', _) => {
                at += bytes[at..].iter().take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count();
                let number = &json[start..at];
                if number.len() >= LEAST_DIGITS && !number.contains(['.', 'e', 'E']) {
                    steps.extend((entered..depth).map(|depth| format!("[{depth},{}]", places[depth].key())));
                    steps.push(format!(r#"[{depth},{},"{number}"]"#, places[depth].key()));
                    entered = depth;
                }
            }
            _ => {}
        }
    }
    format!("[{}]", steps.join(","))
}

impl Place<'_> {
    fn key(&self) -> String {
        match self {
            Self::Index(index) => format!(r#""{index}""#),
            Self::Key(key) => key.unwrap_or_default().to_owned(),
        }
    }
}

/// The position after the closing quote of the string whose contents begin at `at`.
fn end_of_string(bytes: &[u8], mut at: usize) -> usize {
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if bytes[at + found] == b'"' {
            return at + found + 1;
        }
        at += found + 2;
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_holder_is_entered_once_and_only_long_integers_are_named() {
        let json = r#"{"a":[1,{"b\"":BIG,"c":"BIG\\"},-BIG],"d":{"e":[BIG.5,BIGe1,0.BIG]},"f":[[BIG]]}"#;
        let steps = r#"[[0,"0"],[1,"a"],[2,"1"],[3,"b\"","BIG"],[2,"2","-BIG"],[1,"f"],[2,"0"],[3,"0","BIG"]]"#;
        let [json, steps] = [json, steps].map(|text| text.replace("BIG", "9007199254740993"));
        assert_eq!(steps_to(&json), steps);
        assert_eq!(steps_to(" 9007199254740993"), r#"[[0,"0","9007199254740993"]]"#);
    }

    #[test]
    fn a_text_that_is_not_json_is_scanned_to_its_end() {
        for text in ["]]1", r#"{"é\"#, r#""\é"#, "-", "{,,}", &"[".repeat(2 * MOST_DEPTH)] {
            assert_eq!(steps_to(text), "[]");
        }
    }
}
