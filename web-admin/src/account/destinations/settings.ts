import { ApiError } from "@/api/error";
import type { Schemas } from "@/api/types";
import type { Entries } from "@/ui/Entries";

export const SIGNINGS = ["standard", "provider"] as const;

/** Headers and credentials are never shown again, so a form that leaves them alone must not send them. */
export function readDestination(entries: Entries, kind: Schemas["DestinationKind"]) {
  const shared = {
    name: entries.text("name"),
    endpoint_ids: entries.checked("all_endpoint_ids") ? null : entries.ticked("endpoint_ids"),
    event_types: entries.list("event_types"),
    filter: entries.json<Schemas["Filter"]>("filter"),
    retry_schedule: entries.checked("no_retries") ? [] : entries.list("retry_schedule"),
    backlog_alert_after: entries.optional("backlog_alert_after"),
    ordering: entries.checked("ordered")
      ? { key: entries.optional("ordering.key"), version: entries.optional("ordering.version") }
      : null,
  };
  if (kind === "pull") return shared;
  return {
    ...shared,
    url: entries.text("url"),
    timeout: entries.optional("timeout") ?? undefined,
    max_concurrency: entries.number("max_concurrency") ?? undefined,
    rate_limit: entries.number("rate_limit"),
    breaker: entries.checked("has_breaker")
      ? {
          failures: entries.number("breaker.failures") ?? undefined,
          after: entries.optional("breaker.after") ?? undefined,
        }
      : null,
    signing: entries.choice("signing", SIGNINGS),
    headers: entries.checked("no_headers") ? null : readHeaders(entries),
    auth: readAuth(entries),
  } satisfies Schemas["DestinationChanges"];
}

function readHeaders(entries: Entries) {
  const headers = entries
    .optional("headers")
    ?.split(/\n\s*/)
    .map((line) => {
      const colon = line.indexOf(":");
      if (colon < 1) throw ApiError.invalid("headers", "must each be on a line, as Name: value");
      return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()] as const;
    });
  return headers && Object.fromEntries(headers);
}

function readAuth(entries: Entries): Schemas["Auth"] | null | undefined {
  switch (entries.text("auth")) {
    case "none":
      return null;
    case "basic":
      return { type: "basic", username: entries.text("username"), password: entries.optional("password") };
    case "bearer":
      return { type: "bearer", token: entries.text("token") };
    case "oauth2":
      return {
        type: "oauth2",
        token_url: entries.text("token_url"),
        client_id: entries.text("client_id"),
        client_secret: entries.text("client_secret"),
        scope: entries.optional("scope"),
        audience: entries.optional("audience"),
        credentials_in_body: entries.checked("credentials_in_body"),
      };
    default:
      return undefined;
  }
}
