use std::{collections::HashMap, io, net::SocketAddr, sync::Arc};

use domain::AddressPolicy;
use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::watch;

use crate::Failure;

type Lookup = Result<Vec<SocketAddr>, Failure>;

/// Hands the connector only the addresses that the policy allows, so what is checked is what is dialled.
#[derive(Clone)]
pub(crate) struct GuardedResolver {
    policy: Arc<AddressPolicy>,
    /// The system's resolver takes a thread until it answers. With one lookup for each name at a time, 512 requests
    /// to a host whose DNS hangs take one thread and not all of them.
    under_way: Arc<Mutex<HashMap<String, watch::Receiver<Option<Lookup>>>>>,
}

impl GuardedResolver {
    pub(crate) fn new(policy: Arc<AddressPolicy>) -> Self {
        Self { policy, under_way: Arc::default() }
    }

    pub(crate) async fn look_up(&self, host: &str) -> Lookup {
        allowed(&self.policy, self.all_answers(host).await?)
    }

    /// Returns at least one address, and does not apply the policy.
    pub(crate) async fn all_answers(&self, host: &str) -> Lookup {
        let mut answer = self.join_or_start(host);
        let answer = answer.wait_for(Option::is_some).await.ok().and_then(|answer| answer.clone());
        answer.unwrap_or(Err(Failure::LookupFailed))
    }

    fn join_or_start(&self, host: &str) -> watch::Receiver<Option<Lookup>> {
        let mut under_way = self.under_way.lock();
        let start = || {
            let (this, host, (answer, waiting)) = (self.clone(), host.to_owned(), watch::channel(None));
            tokio::spawn(async move {
                let found = tokio::net::lookup_host((host.as_str(), 0)).await.map(Iterator::collect);
                this.under_way.lock().remove(&host);
                answer.send_replace(Some(answers(found)));
            });
            waiting
        };
        under_way.entry(host.to_owned()).or_insert_with(start).clone()
    }
}

fn answers(found: io::Result<Vec<SocketAddr>>) -> Lookup {
    found.ok().filter(|found| !found.is_empty()).ok_or(Failure::LookupFailed)
}

fn allowed(policy: &AddressPolicy, mut addresses: Vec<SocketAddr>) -> Lookup {
    addresses.retain(|address| policy.allows(address.ip()));
    if addresses.is_empty() { Err(Failure::BlockedAddress) } else { Ok(addresses) }
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let this = self.clone();
        Box::pin(async move { Ok(Box::new(this.look_up(name.as_str()).await?.into_iter()) as Addrs) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(found: &[&str]) -> Result<Vec<String>, Failure> {
        let found = found.iter().map(|ip| SocketAddr::new(ip.parse().unwrap(), 0)).collect();
        let kept = allowed(&AddressPolicy::default(), answers(Ok(found))?)?;
        Ok(kept.iter().map(|address| address.ip().to_string()).collect())
    }

    #[test]
    fn only_the_public_answers_of_a_name_are_kept() {
        assert_eq!(judge(&["10.0.0.1", "93.184.216.34", "::1"]), Ok(vec!["93.184.216.34".to_owned()]));
        assert_eq!(judge(&["169.254.169.254", "::ffff:10.0.0.1"]), Err(Failure::BlockedAddress));
        assert_eq!(judge(&[]), Err(Failure::LookupFailed));
    }
}
