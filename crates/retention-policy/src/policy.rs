use domain::{Span, Timestamp};
use tenant_config::{
    Graces,
    accounts::Account,
    limits::{FormerWindows, Window},
};

const LONGEST_FOR_REJECTIONS: Span = Span::days(7);
/// How long before a rejection is swept its owner is warned, where its window is at least twice that.
const WARNING_OF_REJECTIONS: Span = Span::days(1);

/// What one account keeps. Windows count from an event's first arrival.
#[derive(Debug, Clone, Copy)]
pub struct Policy<'a> {
    pub events: Span,
    pub keys: Window,
    pub former: &'a [FormerWindows],
    pub legal_hold: bool,
    pub graces: Graces,
}

/// What arrived before each of these times is due to be deleted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cutoffs {
    pub events: Timestamp,
    pub undelivered_events: Timestamp,
    /// A key is deleted only after its event. `None` if keys are kept for ever.
    pub keys: Option<Timestamp>,
    pub rejections: Timestamp,
    /// Rejections from before this time will soon be due, so their owner is warned.
    pub rejections_soon: Timestamp,
}

impl<'a> Policy<'a> {
    pub fn of(account: &'a Account, graces: Graces) -> Self {
        Self {
            events: account.limits.event_retention,
            keys: account.limits.dedup_retention,
            former: &account.former_windows,
            legal_hold: account.legal_hold,
            graces,
        }
    }

    /// A longer window applies at once. One that was replaced by a shorter holds until the grace has passed.
    fn windows_at(&self, now: Timestamp) -> (Span, Window) {
        let in_grace = self.former.iter().filter(|former| now < former.replaced_at + self.graces.retention);
        in_grace.fold((self.events, self.keys), |(events, keys), former| {
            (events.max(former.event_retention), keys.max(former.dedup_retention))
        })
    }

    /// The longer windows that still hold after a shortening, and the latest such shortening.
    pub fn pending_shortening(&self, now: Timestamp) -> Option<FormerWindows> {
        let (event_retention, dedup_retention) = self.windows_at(now);
        let is_longer = |it: &&FormerWindows| it.event_retention > self.events || it.dedup_retention > self.keys;
        let replaced_at = self.former.iter().filter(is_longer).map(|it| it.replaced_at).max()?;
        (now < replaced_at + self.graces.retention).then_some(FormerWindows {
            event_retention,
            dedup_retention,
            replaced_at,
        })
    }

    /// `None` under a legal hold.
    pub fn cutoffs(&self, now: Timestamp) -> Option<Cutoffs> {
        let (events, keys) = self.windows_at(now);
        let rejections = events.min(LONGEST_FOR_REJECTIONS);
        let warning = WARNING_OF_REJECTIONS.min(Span::millis(rejections.as_millis().unsigned_abs() / 2));
        (!self.legal_hold).then(|| Cutoffs {
            events: now - events,
            undelivered_events: now - events - self.graces.backlog,
            keys: if let Window::For(keys) = keys { Some(now - keys) } else { None },
            rejections: now - rejections,
            rejections_soon: now - rejections + warning,
        })
    }

    /// When a delivered event is due to go, if nothing changes. `None` under a legal hold.
    pub fn expires_at(&self, received_at: Timestamp) -> Option<Timestamp> {
        let held_over =
            |it: &FormerWindows| (received_at + it.event_retention).min(it.replaced_at + self.graces.retention);
        (!self.legal_hold).then(|| self.former.iter().map(held_over).fold(received_at + self.events, Timestamp::max))
    }

    /// Whether the dedup keys from the time of an event may have been swept. `keys_swept_until` may be a cached value,
    /// as old as the last change of the windows.
    pub fn may_be_stale(&self, occurred_at: Timestamp, keys_swept_until: Option<Timestamp>, now: Timestamp) -> bool {
        let is_past_window = matches!(self.windows_at(now), (_, Window::For(keys)) if occurred_at < now - keys);
        is_past_window || keys_swept_until.is_some_and(|swept| occurred_at <= swept)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const GRACES: Graces = Graces { retention: Span::days(3), backlog: Span::days(7) };

    fn day(count: u64) -> Timestamp {
        Timestamp::UNIX_EPOCH + Span::days(1000 + count)
    }

    fn some_windows(rng: &mut Rng) -> (Span, Window) {
        let events = rng.u64(1..100);
        (
            Span::days(events),
            if rng.u8(..5) == 0 { Window::Forever } else { Window::For(Span::days(events + rng.u64(..40))) },
        )
    }

    /// The model keeps every day's windows, and on each day applies the longest of the last few.
    #[test]
    fn over_any_history_nothing_goes_early_or_stays_late() {
        for seed in 0..200 {
            let mut rng = Rng::with_seed(seed);
            let (mut by_day, mut former) = (vec![some_windows(&mut rng)], Vec::new());
            for today in 1..365 {
                let before = by_day[by_day.len() - 1];
                let (events, keys) = if rng.u8(..8) == 0 { some_windows(&mut rng) } else { before };
                if events < before.0 || keys < before.1 {
                    former.push(FormerWindows {
                        event_retention: before.0,
                        dedup_retention: before.1,
                        replaced_at: day(today),
                    });
                }
                by_day.push((events, keys));
                let (policy, now) =
                    (Policy { events, keys, former: &former, legal_hold: false, graces: GRACES }, day(today));

                let recent = || by_day.iter().rev().take(4);
                let cutoffs = policy.cutoffs(now).unwrap();
                assert_eq!(cutoffs.events, now - recent().map(|windows| windows.0).max().unwrap(), "seed {seed}");
                let longest_keys = recent().map(|windows| windows.1).max().unwrap();
                assert_eq!(
                    cutoffs.keys.map_or(Window::Forever, |at| Window::For((now - at).num_milliseconds().into())),
                    longest_keys
                );
                assert!(cutoffs.keys.is_none_or(|keys| keys <= cutoffs.events), "a key would go before its event");

                let received_at = now - Span::hours(rng.u64(..3000));
                let expires_at = policy.expires_at(received_at).unwrap();
                assert!(received_at < policy.cutoffs(expires_at + Span::millis(1)).unwrap().events);
                assert!(received_at >= policy.cutoffs(expires_at - Span::millis(1)).unwrap().events);
                assert_eq!(
                    policy.may_be_stale(received_at, None, now),
                    cutoffs.keys.is_some_and(|keys| received_at < keys)
                );

                let held = Policy { legal_hold: true, ..policy };
                assert_eq!((held.cutoffs(now), held.expires_at(received_at)), (None, None));
            }
        }
    }

    #[test]
    fn a_longer_window_does_not_pretend_that_swept_keys_are_back() {
        let policy =
            Policy { events: Span::days(90), keys: Window::Forever, former: &[], legal_hold: false, graces: GRACES };
        assert!(policy.may_be_stale(day(10), Some(day(10)), day(20)));
        assert!(!policy.may_be_stale(day(11), Some(day(10)), day(20)));
    }
}
