use std::time::Duration;

use domain::{AddressPolicy, DestinationUrl, Problem};
use outbound::{Answer, Failure};
use url::Host;

use super::Finding;
use crate::{local_http::anywhere, serve::egress};

const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn check(base: Option<&str>, egress: &egress::Options) -> Vec<Finding> {
    let Some(base) = base else {
        let what = "it is not set, so endpoint URLs name the address that the server listens on";
        return vec![Finding::warning(what, "Set --public-url to the HTTPS URL that providers can reach.")];
    };
    match ask(base, egress).await {
        Ok((url, answer)) => judge_form(&url).into_iter().chain([judge_answer(base, answer)]).collect(),
        Err(error) => vec![Finding::failure("it could not be tried", format!("{error:#}"))],
    }
}

/// Posts as a webhook would, to a token that no endpoint has. The 404 shows that the database answers, and nothing is
/// stored.
async fn ask(base: &str, egress: &egress::Options) -> anyhow::Result<(DestinationUrl, Result<Answer, Failure>)> {
    let url = format!("{base}/in/doctor").parse()?;
    let answer = egress.client(anywhere()?)?.post(&url, Default::default(), Default::default(), TIMEOUT, 4096).await;
    Ok((url, answer))
}

fn judge_form(url: &DestinationUrl) -> Option<Finding> {
    let is_public = match url.as_url().host()? {
        Host::Domain(name) => name.contains('.'),
        Host::Ipv4(address) => AddressPolicy::default().allows(address.into()),
        Host::Ipv6(address) => AddressPolicy::default().allows(address.into()),
    };
    if !is_public {
        Some(Finding::warning("providers on the internet cannot reach it", "Give the relay a public name."))
    } else if url.as_url().scheme() == "http" {
        let remedy = "Serve it with --tls-cert and --tls-key, or behind a proxy that has TLS.";
        Some(Finding::warning("it is not HTTPS, which most providers require", remedy))
    } else {
        None
    }
}

fn judge_answer(base: &str, answer: Result<Answer, Failure>) -> Finding {
    let answer = match answer {
        Ok(answer) => answer,
        Err(failure) => return Finding::failure(format!("{base}: {failure}"), remedy_for(failure)),
    };
    let remedy = match serde_json::from_slice::<Problem>(&answer.body) {
        // The API also answers 404, as it would if a proxy changed the path.
        Ok(problem) if problem.status == 404 && problem.detail.starts_with("No endpoint has this URL") => {
            return Finding::fine(format!("{base} takes webhooks"));
        }
        Ok(problem) if problem.status == 503 => "Send /in/ to nodes with the ingest role, and check their database.",
        _ => "Make the proxy pass /in/ to Hookstead unchanged, with no redirect and no sign-in.",
    };
    Finding::failure(format!("{base}/in/ answers {}, and not as a working relay does", answer.status.as_u16()), remedy)
}

fn remedy_for(failure: Failure) -> &'static str {
    match failure {
        Failure::LookupFailed => "Add a DNS record for its name.",
        Failure::BadCertificate => "Renew the certificate, and serve its whole chain. For a private CA, add --ca-cert.",
        Failure::TlsFailed => "Serve TLS on its port, with --tls-cert and --tls-key or a proxy.",
        Failure::Tls(fault) if fault.concerns_certificate() => remedy_for(Failure::BadCertificate),
        Failure::Tls(_) => remedy_for(Failure::TlsFailed),
        _ => "Start the server, and check --listen, the proxy in front of it and the firewall.",
    }
}
