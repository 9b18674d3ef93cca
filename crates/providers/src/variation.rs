//! Gives a sample another type or more headers, before it is signed.

use domain::{Invalid, Timestamp};
use serde_json::Value;

use crate::{
    Key, Request, Sample, Verifier, form,
    identity::{Naming, Place},
};

#[derive(Debug, Clone, Default)]
pub struct Variation {
    pub event_type: Option<String>,
    /// Their names are in lower case.
    pub headers: Vec<(String, String)>,
}

impl Variation {
    /// As [`Verifier::sample`]. A body that is given keeps its bytes, so a type that belongs in it must be there already.
    pub fn sample(
        &self,
        verifier: &Verifier,
        url: &str,
        key: Option<&Key>,
        body: Option<Vec<u8>>,
        now: Timestamp,
    ) -> Result<Sample, Invalid> {
        let is_body_given = body.is_some();
        verifier.edited_sample(url, key, body, now, |sample| self.apply(verifier, sample, is_body_given))
    }

    fn apply(&self, verifier: &Verifier, sample: &mut Sample, is_body_given: bool) -> Result<(), Invalid> {
        sample.headers.retain(|(name, _)| self.headers.iter().all(|(given, _)| given != name));
        sample.headers.extend(self.headers.iter().cloned());
        let Some(wanted) = self.event_type.as_deref().filter(|wanted| !has_type(verifier, sample, wanted)) else {
            return Ok(());
        };
        let (provider, body) = (verifier.provider(), sample.body.clone());
        if let Naming::Places { event_type: [place, ..], .. } = provider.0.naming {
            put(sample, place, wanted);
        }
        if is_body_given {
            sample.body = body;
        }
        match provider.0.naming.describe_event_type() {
            _ if has_type(verifier, sample, wanted) => Ok(()),
            Some(place) => {
                Err(Invalid(format!("{provider} has its type in {place}, so give a body that has {wanted:?} there")))
            }
            None => Err(Invalid(format!("the events of {provider} have no type"))),
        }
    }
}

fn has_type(verifier: &Verifier, Sample { url, headers, body }: &Sample, wanted: &str) -> bool {
    let headers: Vec<_> = headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes())).collect();
    let identity = verifier.identify_trusted(&Request { method: "POST", url, headers: &headers, body });
    identity.event_type.as_deref() == Some(wanted.as_bytes())
}

fn put(sample: &mut Sample, place: &Place, value: &str) {
    match *place {
        Place::Header(name) => sample.set_header(name, value.to_owned()),
        Place::Pointer(pointer) => {
            let mut document: Value = serde_json::from_slice(&sample.body).unwrap_or_default();
            if let Some(member) = document.pointer_mut(pointer) {
                *member = value.into();
                sample.body = document.to_string().into_bytes();
            }
        }
        Place::Field(name) => {
            let body = String::from_utf8_lossy(&sample.body);
            let as_query = form::with_parameter(&format!("?{}", form::without_field(&body, name)), name, value);
            sample.body = as_query.trim_start_matches(['?', '&']).into();
        }
        Place::Joined(parts, joint) => {
            parts.iter().zip(value.splitn(parts.len(), joint)).for_each(|(part, value)| put(sample, part, value));
        }
    }
}
