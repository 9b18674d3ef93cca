use crate::client::lists::SCREENFUL;

pub(crate) struct Resource {
    pub(super) command: &'static str,
    pub(super) path: &'static str,
    pub(super) columns: &'static [&'static str],
    /// How many rows a table has unless another length is asked for.
    pub(super) usual_rows: usize,
}

/// A resource that people set up, of which there are few enough to list them all.
const fn settings(command: &'static str, path: &'static str, columns: &'static [&'static str]) -> Resource {
    Resource { command, path, columns, usual_rows: usize::MAX }
}

const fn history(command: &'static str, path: &'static str, columns: &'static [&'static str]) -> Resource {
    Resource { command, path, columns, usual_rows: SCREENFUL }
}

pub(crate) const ENDPOINTS: Resource = settings("endpoints", "/v1/endpoints", &["id", "name", "provider", "url"]);
pub(crate) const DESTINATIONS: Resource = settings(
    "destinations",
    "/v1/destinations",
    &["id", "name", "kind", "url", "health/state", "health/backlog", "health/oldest_pending_at"],
);
pub(crate) const DELIVERIES: Resource = history(
    "deliveries",
    "/v1/deliveries",
    &["id", "event_id", "destination_id", "status", "reason", "attempts", "last_response_status", "last_error"],
);
pub(crate) const REJECTIONS: Resource =
    history("rejections", "/v1/rejections", &["id", "endpoint_id", "received_at", "detail"]);
pub(crate) const DUPLICATES: Resource = history(
    "duplicates",
    "/v1/duplicates",
    &["id", "event_id", "endpoint_id", "received_at", "type", "body_bytes", "released_as"],
);
pub(crate) const ALERTS: Resource = history("alerts", "/v1/alerts", &["id", "raised_at", "resolved_at", "message"]);
pub(crate) const ALERT_CHANNELS: Resource =
    settings("alert-channels", "/v1/alert-channels", &["id", "name", "kind", "email", "host", "last_error"]);
pub(crate) const JOBS: Resource = history(
    "jobs",
    "/v1/jobs",
    &["id", "kind", "status", "held", "dry_run", "examined", "matched", "processed", "started_by_name", "reference"],
);
pub(crate) const AUDIT_LOG: Resource =
    history("audit-log", "/v1/audit-log", &["at", "actor/name", "action", "target", "target_name", "after/reference"]);
pub(crate) const API_KEYS: Resource =
    settings("api-keys", "/v1/api-keys", &["id", "name", "role", "prefix", "created_by", "last_used_at"]);
pub(crate) const MEMBERS: Resource = settings("members", "/v1/members", &["id", "email", "role"]);
pub(crate) const OPERATOR_INVITATIONS: Resource =
    settings("operator-invitations", "/v1/admin/invitations", &["id", "email", "expires_at", "mail"]);
pub(crate) const ACCOUNTS: Resource = settings(
    "accounts",
    "/v1/admin/accounts",
    &["id", "name", "external_id", "plan", "suspended", "legal_hold", "storage/body_bytes", "storage/stored_bytes"],
);
pub(crate) const PLANS: Resource = settings(
    "plans",
    "/v1/admin/plans",
    &["name", "event_retention", "dedup_retention", "ingest_rate", "monthly_events"],
);
pub(crate) const USERS: Resource =
    settings("users", "/v1/admin/users", &["id", "email", "operator", "totp", "locked_until"]);
pub(crate) const ALL_ALERTS: Resource =
    history("all-alerts", "/v1/admin/alerts", &["account_name", "kind", "raised_at", "resolved_at", "message"]);
pub(crate) const ALL_DESTINATIONS: Resource = history(
    "all-destinations",
    "/v1/admin/destinations",
    &["account_name", "id", "name", "health/state", "health/failing_since", "health/backlog"],
);
pub(crate) const ON_CALL: Resource = settings("on-call", "/v1/admin/alert-channels", ALERT_CHANNELS.columns);
pub(crate) const JOB_GROUPS: Resource = history(
    "job-groups",
    "/v1/admin/job-groups",
    &["id", "kind", "status", "dry_run", "accounts", "running", "matched", "processed", "reference"],
);

pub(super) const ALL: [Resource; 19] = [
    ENDPOINTS,
    DESTINATIONS,
    DELIVERIES,
    REJECTIONS,
    DUPLICATES,
    ALERTS,
    ALERT_CHANNELS,
    JOBS,
    AUDIT_LOG,
    API_KEYS,
    MEMBERS,
    OPERATOR_INVITATIONS,
    ACCOUNTS,
    PLANS,
    USERS,
    ALL_ALERTS,
    ALL_DESTINATIONS,
    ON_CALL,
    JOB_GROUPS,
];
