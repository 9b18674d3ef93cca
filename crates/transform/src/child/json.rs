//! Turns a body's JSON into the engine's values.
//!
//! The engine's own `JSON.parse` rounds an integer past 2^53, which may be an id or an amount. It is also where a short script
//! would spend most of its time. `serde_json` decides whether a text is JSON, but cannot build the values: it too rounds
//! long integers, and it refuses half a surrogate pair.

use rquickjs::{Array, Atom, Ctx, Function, IntoJs, Object, Result, Value, object::Property};
use serde::de::IgnoredAny;

const LARGEST_SAFE_INTEGER: f64 = ((1_u64 << 53) - 1) as f64;

/// An array or an object whose end has not been read yet.
enum Open<'js> {
    /// With the number of its items so far.
    Array(Array<'js>, usize),
    /// With the key that waits for its value.
    Object(Object<'js>, Option<Atom<'js>>),
}

enum Token<'a> {
    ArrayStart,
    ObjectStart,
    End,
    Scalar(Scalar<'a>),
}

enum Scalar<'a> {
    /// The contents of a string without escapes.
    Plain(&'a str),
    /// Any other string, with its quotes.
    Escaped(&'a str),
    /// A number, `true`, `false` or `null`.
    Bare(&'a str),
}

/// Gives null for a text that is not JSON.
pub(super) fn parse<'js>(context: &Ctx<'js>, json: &str) -> Result<Value<'js>> {
    let (mut rest, mut open) = (json.strip_prefix('\u{feff}').unwrap_or(json), Vec::new());
    if serde_json::from_str::<IgnoredAny>(rest).is_err() {
        return Ok(Value::new_null(context.clone()));
    }
    loop {
        let value = match (take_token(&mut rest), open.last_mut()) {
            (Token::ArrayStart, _) => {
                open.push(Open::Array(Array::new(context.clone())?, 0));
                continue;
            }
            (Token::ObjectStart, _) => {
                open.push(Open::Object(Object::new(context.clone())?, None));
                continue;
            }
            (Token::End, _) => open.pop().expect("the text is JSON").into_value(),
            (Token::Scalar(name), Some(Open::Object(_, key @ None))) => {
                *key = Some(name.into_key(context)?);
                continue;
            }
            (Token::Scalar(scalar), _) => scalar.into_value(context)?,
        };
        let Some(holder) = open.last_mut() else { return Ok(value) };
        holder.add(value)?;
    }
}

impl<'js> Open<'js> {
    fn add(&mut self, value: Value<'js>) -> Result<()> {
        match self {
            Self::Array(array, length) => array.set(std::mem::replace(length, *length + 1), value),
            // Assigning would call the setter of a key such as `__proto__`.
            Self::Object(object, key) => object.prop(
                key.take().expect("the text is JSON"),
                Property::from(value).writable().enumerable().configurable(),
            ),
        }
    }

    fn into_value(self) -> Value<'js> {
        match self {
            Self::Array(array, _) => array.into_value(),
            Self::Object(object, _) => object.into_value(),
        }
    }
}

/// Takes the next token off the rest of a valid text. Commas and colons say nothing there, so it skips them.
fn take_token<'a>(rest: &mut &'a str) -> Token<'a> {
    let is_filler = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b':');
    let text = &rest[rest.bytes().take_while(is_filler).count()..];
    let (token, length) = match text.as_bytes()[0] {
        b'[' => (Token::ArrayStart, 1),
        b'{' => (Token::ObjectStart, 1),
        b']' | b'}' => (Token::End, 1),
        b'"' => match end_of_string(text.as_bytes()) {
            (end, false) => (Token::Scalar(Scalar::Plain(&text[1..end - 1])), end),
            (end, true) => (Token::Scalar(Scalar::Escaped(&text[..end])), end),
        },
        _ => {
            let end = text.bytes().take_while(|byte| !is_filler(byte) && !matches!(byte, b']' | b'}')).count();
            (Token::Scalar(Scalar::Bare(&text[..end])), end)
        }
    };
    *rest = &text[length..];
    token
}

/// The position after the closing quote, and whether the string has escapes.
fn end_of_string(bytes: &[u8]) -> (usize, bool) {
    let (mut at, mut has_escapes) = (1, false);
    loop {
        at += memchr::memchr2(b'"', b'\\', &bytes[at..]).expect("the text is JSON");
        if bytes[at] == b'"' {
            return (at + 1, has_escapes);
        }
        (at, has_escapes) = (at + 2, true);
    }
}

impl Scalar<'_> {
    fn into_key<'js>(self, context: &Ctx<'js>) -> Result<Atom<'js>> {
        match self {
            // The engine compares these bytes with the keys that it has in Latin-1, so it could take `é` for `Ã©`.
            Self::Plain(text) if text.is_ascii() => Atom::from_str(context.clone(), text),
            other => Atom::from_value(context.clone(), &other.into_value(context)?),
        }
    }

    fn into_value<'js>(self, context: &Ctx<'js>) -> Result<Value<'js>> {
        match self {
            Self::Plain(text) => text.into_js(context),
            Self::Escaped(string) => context.json_parse(string),
            Self::Bare("null") => Ok(Value::new_null(context.clone())),
            Self::Bare("true") => true.into_js(context),
            Self::Bare("false") => false.into_js(context),
            Self::Bare(digits) => {
                let number: f64 = digits.parse().expect("the text is JSON");
                if number.abs() > LARGEST_SAFE_INTEGER && !digits.contains(['.', 'e', 'E']) {
                    return context.globals().get::<_, Function>("BigInt")?.call((digits,));
                }
                Ok(Value::new_float(context.clone(), number))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rquickjs::{Context, Runtime};

    use super::*;

    /// Evaluates `expression`, in which `json` is the text and `ours` its value.
    fn evaluate(json: &str, expression: &str) -> String {
        Context::full(&Runtime::new().unwrap()).unwrap().with(|context| {
            let function: Function = context.eval(format!("(json, ours) => {{ {expression} }}")).unwrap();
            function.call((json, parse(&context, json).unwrap())).unwrap()
        })
    }

    #[test]
    fn a_text_without_big_integers_gives_what_the_engine_does() {
        let compare = "
            const shown = (value) => Object(value) === value
                ? [Array.isArray(value), Object.entries(Object.getOwnPropertyDescriptors(value)).map(([key, it]) => [key, { ...it, value: shown(it.value) }])]
                : [typeof value, Object.is(value, -0), String(value)];
            let theirs = null;
            try { theirs = JSON.parse(json); } catch {}
            return [ours, theirs].map((value) => JSON.stringify(shown(value))).join('\\n');";
        let valid = [
            r#" { "a" : [ 1 , { } , [ ] , null , true,false ] , "" : "" , "a b:,]" : "}\\" , "7" : { "0" : "{" } } "#,
            "[0,-0,-1,0.1,1e2,1E+400,-1e-400,2147483648,9007199254740991,-9007199254740991,9007199254740993.0]",
            r#"{"Ã©":"é","é":"🚀","\u00e9\n":"\ud83d\ude80\ud800\"\/\u0000","\ud800":1}"#,
            r#"{"__proto__":{"a":1},"b":1,"constructor":2,"b":[3]}"#,
            "\t\r\n7",
            r#""[""#,
        ];
        for json in valid {
            let cut_short = json.char_indices().map(|(at, _)| &json[..at]);
            let with_a_gap = json.char_indices().map(|(at, it)| [&json[..at], &json[at + it.len_utf8()..]].concat());
            for json in cut_short.map(String::from).chain(with_a_gap).chain([json.to_owned()]) {
                let both = evaluate(&json, compare);
                let (ours, theirs) = both.split_once('\n').unwrap();
                assert!(ours == theirs || ours.contains("bigint"), "{json} gives {ours} and not {theirs}");
            }
        }
    }

    #[test]
    fn an_integer_past_the_safe_ones_keeps_its_digits() {
        let json =
            "[9007199254740991,9007199254740992,-9007199254740993,123456789012345678901234567890123456789012,1e20]";
        assert_eq!(
            evaluate(json, "return ours.map((it) => `${typeof it} ${it}`).join()"),
            "number 9007199254740991,bigint 9007199254740992,bigint -9007199254740993,\
             bigint 123456789012345678901234567890123456789012,number 100000000000000000000"
        );
    }

    #[test]
    fn depth_takes_no_stack() {
        let json = ["[".repeat(100_000), "]".repeat(100_000)].concat();
        assert_eq!(evaluate(&json, "let depth = 0; for (; ours; ours = ours[0]) depth++; return `${depth}`"), "100000");
    }
}
