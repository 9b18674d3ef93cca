//! What the types that travel as a string have in common.

#[doc(hidden)]
pub use {serde, utoipa};

/// Why a value was refused, in words that tell its author what to send instead.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Invalid {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// Drops what copying and pasting leaves around a value.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

/// Whether part of a URL's path has a word that reads like a random token, and so may be a secret.
pub fn may_hold_a_token(path: &str) -> bool {
    path.split(['/', '-', '_', '.']).any(|word| {
        let has = |kind: fn(&u8) -> bool| word.bytes().skip(1).any(|byte| kind(&byte));
        let is_mixed = has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase));
        word.len() >= 16 || word.len() >= 6 && is_mixed
    })
}

/// Reads a string, or a number as its digits, so that a type's own parser can say what a bare number lacks.
pub fn scalar<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    struct Scalar;

    impl serde::de::Visitor<'_> for Scalar {
        type Value = String;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E>(self, text: &str) -> Result<String, E> {
            Ok(text.to_owned())
        }

        fn visit_u64<E>(self, number: u64) -> Result<String, E> {
            Ok(number.to_string())
        }

        fn visit_f64<E>(self, number: f64) -> Result<String, E> {
            Ok(number.to_string())
        }
    }

    deserializer.deserialize_any(Scalar)
}

/// Makes a type with `FromStr` and `Display` a string in JSON and in the OpenAPI document.
#[macro_export]
macro_rules! as_text {
    ($type:ident, $description:expr, $example:expr) => {
        $crate::as_text!(@serde $type);
        $crate::as_text!(@schema $type, |schema| schema.description(Some($description)).examples([$example]));
    };
    (@serde $type:ident) => {
        impl $crate::text::serde::Serialize for $type {
            fn serialize<S: $crate::text::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> $crate::text::serde::Deserialize<'de> for $type {
            fn deserialize<D: $crate::text::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::text::scalar(deserializer)?.parse().map_err($crate::text::serde::de::Error::custom)
            }
        }
    };
    (@schema $type:ident, |$schema:ident| $details:expr) => {
        impl $crate::text::utoipa::PartialSchema for $type {
            fn schema() -> $crate::text::utoipa::openapi::RefOr<$crate::text::utoipa::openapi::Schema> {
                use $crate::text::utoipa::openapi::{ObjectBuilder, Type};
                let $schema = ObjectBuilder::new().schema_type(Type::String);
                $details.into()
            }
        }

        impl $crate::text::utoipa::ToSchema for $type {}
    };
}

/// Declares an enum whose values are fixed words, read without regard to case, spaces or hyphens.
/// A `stored enum` can also be read from a column of text.
#[macro_export]
macro_rules! words {
    ($(#[$attribute:meta])* $visibility:vis stored enum $($rest:tt)+) => {
        $crate::words! {
            $(#[$attribute])*
            #[derive(sqlx::Type)]
            #[sqlx(type_name = "text", rename_all = "snake_case")]
            $visibility enum $($rest)+
        }
    };
    ($(#[$attribute:meta])* $visibility:vis enum $type:ident {
        $($(#[$variant_attribute:meta])* $variant:ident = $word:literal),+ $(,)?
    }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        $(#[$attribute])*
        $visibility enum $type {
            $($(#[$variant_attribute])* $variant),+
        }

        impl $type {
            $visibility const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Invalid;

            fn from_str(text: &str) -> Result<Self, $crate::Invalid> {
                [$(Self::$variant),+]
                    .into_iter()
                    .find(|value| $crate::text::same_word(value.as_str(), text))
                    .ok_or_else(|| $crate::Invalid::new(format!("must be one of: {}", [$($word),+].join(", "))))
            }
        }

        $crate::as_text!(@serde $type);
        $crate::as_text!(@schema $type, |schema| schema.enum_values(Some([$($word),+])));
    };
}

/// Whether `typed` spells `word`, as `SHA-256` spells `sha256` and `Standard Webhooks` spells `standard_webhooks`.
pub fn same_word(word: &str, typed: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        trim(text).chars().filter(|c| !matches!(c, ' ' | '-' | '_')).map(|c| c.to_ascii_lowercase())
    }
    letters(word).eq(letters(typed))
}

#[cfg(test)]
mod tests {
    words! {
        enum Algorithm { Sha1 = "sha1", Sha256 = "sha256" }
    }

    #[test]
    fn words_are_read_as_people_type_them() {
        for typed in ["sha256", "SHA-256", " Sha 256\n", "\u{feff}sha_256"] {
            assert_eq!(typed.parse(), Ok(Algorithm::Sha256), "{typed:?}");
        }
        assert_eq!("md5".parse::<Algorithm>().unwrap_err().0, "must be one of: sha1, sha256");
    }
}
