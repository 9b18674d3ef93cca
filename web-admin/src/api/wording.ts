// The API words its messages for programmers. This is the one place where they are put into the console's words.

import { inWords } from "@/lib/format";

/** Each field whose label is not just its name in words. */
const LABELS = new Map(
  Object.entries({
    alert_kinds: "Alerts",
    api_rate: "API calls a second",
    api_url: "API address",
    auth: "Authentication",
    auth_type: "Authentication",
    backlog_alert_after: "Backlog alert",
    client_cert: "Client certificate",
    "dedup.key": "Custom key",
    default_role: "Role of newcomers",
    delivery_rate: "Deliveries a second",
    endpoint_ids: "Endpoints",
    expires_at: "Expiry",
    forward_headers: "More headers to relay",
    header_names: "Headers",
    ingest_rate: "Requests a second",
    jwks_url: "JWKS URL",
    max_body_bytes: "Largest body",
    max_concurrency: "Requests at once",
    max_destinations: "Destinations",
    max_endpoints: "Endpoints",
    max_wait: "Longest wait",
    monthly_events: "Events a month",
    "ordering.key": "Ordering key",
    q: "Text",
    rate_limit: "Requests a second",
    response_status: "Reply’s status",
    silence_alert_after: "Silence alert",
    since: "From",
    split: "Batches",
    tls: "TLS certificates",
    topic_arns: "Topic ARNs",
    totp: "Two-step sign-in",
    transform: "Script",
    until: "To",
    url: "URL",
  }),
);

/** These only group other fields, so a label leaves them out. */
const GROUPS = /^(overrides|select|settings|verification)\./;

/** `breaker.after` becomes "Breaker: after". */
export function fieldLabel(path: string): string {
  const name = path.replace(GROUPS, "").replace(/\[\d+\]/g, "");
  const [group = "", ...inner] = name.split(".");
  if (LABELS.has(name) || inner.length === 0) return LABELS.get(name) ?? inWords(name);
  const label = fieldLabel(inner.join("."));
  return `${fieldLabel(group)}: ${label.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase())}`;
}

const isField = (code: string) => LABELS.has(code) || /^[a-z]+([._][a-z\d]+|\[\d+\])+$/.test(code);

/** What stands in double quotes is a name that a user chose, and stays as it is. */
export const plainly = (message: string) =>
  message.replace(/"[^"]*"|`([^`]*)`|\b([a-z]+(?:_[a-z]+)+)\b/g, (whole, code?: string, word?: string) => {
    if (code !== undefined) return `“${isField(code) ? fieldLabel(code) : code}”`;
    return word && (LABELS.has(word) || word.endsWith("_retention")) ? `“${fieldLabel(word)}”` : whole;
  });

/** A provider's set-up steps also quote the provider's own fields, which must stay as they are. */
const SETTING_IN_STEP = /`(verification\.\w+|dedup\.key|split|jwks_url|query_parameter|signed_content)`/g;

export const withLabels = (step: string) =>
  step.replace(SETTING_IN_STEP, (_, name: string) => `“${fieldLabel(name)}”`).replace("`verification`", "its settings");
