import type { Schemas } from "@/api/types";
import type { Entries } from "@/ui/Entries";
import { readAuth, readHeaders } from "./credentials";

export const SIGNINGS = ["standard", "provider"] as const;

export function readDestination(entries: Entries, kind: Schemas["DestinationKind"], presentHeaders: string[] = []) {
  const shared = {
    name: entries.text("name"),
    endpoint_ids: entries.checked("all_endpoint_ids") ? null : entries.ticked("endpoint_ids").sort(),
    event_types: entries.list("event_types"),
    filter: entries.json<Schemas["Filter"]>("filter"),
    retry_schedule: entries.checked("no_retries") ? [] : entries.list("retry_schedule"),
    backlog_alert_after: entries.optional("backlog_alert_after"),
    signing: entries.choice("signing", SIGNINGS),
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
    headers: readHeaders(entries, presentHeaders),
    auth: readAuth(entries),
  } satisfies Schemas["DestinationChanges"];
}
