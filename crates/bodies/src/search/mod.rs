//! Finds text as a person would read it: in any case, and under gzip, deflate and the escapes of the usual formats.

mod document;
mod escapes;
mod fingerprint;
mod needle;
mod text;
mod words;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use domain::AccountScope;

use self::needle::Needle;

pub use self::{document::Document, fingerprint::Fingerprint, text::SearchText, words::Words};

const TIME_FOR_A_BATCH: Duration = Duration::from_millis(250);

/// A search for any of several texts.
#[derive(Clone)]
pub struct Search(Arc<[Needle]>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    Found,
    Absent,
    /// Not found, but not all of the document could be read.
    Undecodable,
}

impl Search {
    /// `None` if there is nothing to look for.
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a SearchText>, fingerprints: &[Fingerprint]) -> Option<Self> {
        let needles = texts.into_iter().map(Needle::of_text).chain(fingerprints.iter().map(Needle::of_fingerprint));
        Some(Self(needles.collect())).filter(|search| !search.0.is_empty())
    }

    /// Looks in one document after another, and stops early once that has taken long: a small body can unzip to a
    /// large one. It runs off the runtime, so that it holds up no request.
    pub async fn look_in_each(
        &self,
        scope: AccountScope,
        documents: Vec<Document>,
        words: Words,
    ) -> database::Result<Vec<Finding>> {
        let search = self.clone();
        let look = move || {
            let started = Instant::now();
            let in_time = documents
                .iter()
                .enumerate()
                .take_while(|(index, _)| *index == 0 || started.elapsed() < TIME_FOR_A_BATCH);
            in_time.map(|(_, document)| search.look_in(document, words)).collect()
        };
        Ok(fairness::compute(scope, look).await?)
    }

    fn look_in(&self, document: &Document, words: Words) -> Finding {
        let (unzipped, is_whole) = document.unzipped();
        let mut parts = document.texts.iter().map(Vec::as_slice).chain([&document.body[..], &unzipped]);
        match parts.any(|part| self.is_found_in(part, words)) {
            true => Finding::Found,
            false if is_whole && !document.is_damaged => Finding::Absent,
            false => Finding::Undecodable,
        }
    }

    /// Searches a short text that is not compressed, on the caller's thread.
    pub fn is_found_in(&self, bytes: &[u8], words: Words) -> bool {
        self.0.iter().any(|needle| needle.is_found_in(bytes, words))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use domain::Headers;
    use flate2::{Compression, read::GzEncoder};

    use super::*;

    fn search_for(text: &str) -> Search {
        Search::new([&text.parse().unwrap()], &[]).unwrap()
    }

    fn body_of(bytes: &[u8]) -> Document {
        Document::of_body(&Headers::default(), bytes.to_vec().into())
    }

    #[test]
    fn a_whole_word_is_told_from_part_of_one_under_any_escapes() {
        let cases: [(&str, &[&str], &[&str]); 5] = [
            (
                "a@b.c",
                &[
                    "a@b.c",
                    "Mail a@b.c.",
                    "<a@b.c>",
                    "'a@b.c'",
                    "/u/a@b.c/",
                    "text=hi+a%40b.c+bye",
                    r"hi\na@b.c\n",
                    "様a@b.cです",
                ],
                &["data@b.c", "a@b.c.au", "a@b.com", "x.a@b.c", "o'a@b.c", "éa@b.c", "a@b.c%2Eau", r"a@b.c\u002eau"],
            ),
            ("a@b.c", &["to=a%40b.c&x=1"], &[r#"{"to":"x+a@b.c","x":"="}"#, "to=x%2Ba%40b.c", "a@b.c-d.e", "x_a@b.c"]),
            ("jos", &["Jos's", "jos%20b"], &["Jos%C3%A9", r"Jos\u00e9 100%", "José", "jos@b.c", "Jos&#233;"]),
            ("jo smith", &[r#"{"url":"/?q=Jo+Smith"}"#], &["Jo Smithson"]),
            ("@b.c", &["a@b.c"], &["a@b.co"]),
        ];
        for (text, whole, partial) in cases {
            let by_fingerprint = Search::new([], &[Fingerprint::of(&text.parse().unwrap())]).unwrap();
            for search in [search_for(text), by_fingerprint] {
                for body in whole.iter().chain(partial) {
                    assert_eq!(search.is_found_in(body.as_bytes(), Words::Whole), whole.contains(body), "{body}");
                    assert!(search.is_found_in(body.as_bytes(), Words::Partial), "{body}");
                }
                assert!(!search.is_found_in(b"a@b.d jo smit jo", Words::Partial));
            }
        }
    }

    #[test]
    fn json_is_found_however_either_side_was_spaced() {
        let bodies = [r#"{"amount":150,"to":["a b"]}"#, "{\r\n\t\"amount\" : 150,\r\n\t\"to\" : [ \"a b\" ]\r\n}"];
        for text in [r#""amount": 150"#, r#""amount":150"#, "\"amount\": 150,\n  \"to\": [\n    \"a b\""] {
            assert!(bodies.iter().all(|body| search_for(text).is_found_in(body.as_bytes(), Words::Whole)), "{text}");
        }
        for text in [r#""amount": 15"#, r#""amount": 1 50"#, r#""to": ["ab"]"#] {
            assert!(!bodies.iter().any(|body| search_for(text).is_found_in(body.as_bytes(), Words::Whole)), "{text}");
        }
    }

    #[tokio::test]
    async fn bodies_that_unzip_to_much_cut_a_batch_short() {
        let mut zipped = Vec::new();
        GzEncoder::new(&[b'%'; 1 << 20][..], Compression::fast()).read_to_end(&mut zipped).unwrap();
        let bodies = vec![body_of(&zipped); 100_000];
        #[expect(clippy::disallowed_methods, reason = "nothing is stored")]
        let scope = AccountScope::new_unchecked(uuid::Uuid::nil().into());
        let findings = search_for("needle").look_in_each(scope, bodies, Words::Partial).await.unwrap();
        assert!((1..100_000).contains(&findings.len()));
    }

    #[test]
    fn spaces_and_accents_match_however_either_side_typed_them() {
        let spellings = ["Café 12", "cafe\u{301}\u{a0}12", "CAFÉ\u{202f}12"];
        for (text, body) in spellings.iter().flat_map(|text| spellings.map(|body| (text, body))) {
            let text = search_for(text);
            assert_eq!(text.look_in(&body_of(body.as_bytes()), Words::Partial), Finding::Found, "{body}");
        }
        let text = search_for("order\u{a0}12");
        assert_eq!(text.look_in(&body_of(b"Order 12"), Words::Partial), Finding::Found);
    }

    #[test]
    fn text_is_found_however_it_is_encoded() {
        let mut zipped = Vec::new();
        GzEncoder::new(&br#"{"to":"zo\u00eb+1@example.com"}"#[..], Compression::fast())
            .read_to_end(&mut zipped)
            .unwrap();
        let (text, brotli): (Search, Headers) =
            (search_for(" Zoë+1@Example.com"), b"content-encoding:br\n".to_vec().into());
        for (body, expected) in [
            ("ZOË+1@EXAMPLE.COM".as_bytes(), Finding::Found),
            (b"to=zo%C3%AB%2B1%40example.com", Finding::Found),
            (br#"{"to":"\ud83d\ude00\ud83d zo\u00EB\u002b1@example.com"}"#, Finding::Found),
            (br#"{"inner":"{\"to\":\"zo\\u00eb+1@example.com\"}"}"#, Finding::Found),
            (b"payload=%22zo%5Cu00eb%2B1%40example.com%22", Finding::Found),
            (b"<to>zo&#235;+1&#x40;example.com</to>", Finding::Found),
            (br#"{"html":"<p>Q&A with zo&euml;+1\u0026#64;example.com"}"#, Finding::Found),
            (b"Content-Transfer-Encoding: Quoted-Printable\r\n\r\nzo=C3=AB+1@exam=\r\nple.com", Finding::Found),
            (b"zo=C3=AB+1@example.com", Finding::Absent),
            (b"to=zo%EB%2B1%40example.com", Finding::Found),
            (&zipped, Finding::Found),
            (&zipped[..14], Finding::Undecodable),
            (b"\xff\xfez\0o\0", Finding::Undecodable),
            (b"zoe+1@example.com \\u12 %z \\", Finding::Absent),
        ] {
            assert_eq!(text.look_in(&body_of(body), Words::Partial), expected, "{}", String::from_utf8_lossy(body));
        }
        assert_eq!(
            text.look_in(&Document::of_body(&brotli, b"\x0b\x02"[..].into()), Words::Partial),
            Finding::Undecodable
        );
    }
}
