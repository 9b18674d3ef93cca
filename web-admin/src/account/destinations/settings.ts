import { ApiError } from "@/api/error";
import type { Destination, DestinationKind, Schemas } from "@/api/types";
import type { Entries } from "@/ui/Entries";
import { readEnv } from "../scripts/EnvFields";
import { readBroker } from "./brokers";
import { readAuth, readHeaders } from "./credentials";
import { readTls } from "./tls";

export const SIGNINGS = ["standard", "provider"] as const;

export const defaultsOf = (kind: DestinationKind) => ({ timeout: "15s", max_concurrency: kind === "amqp" ? 256 : 32 });

export function readDestination(entries: Entries, kind: DestinationKind, present?: Destination) {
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
    delay: entries.optional("delay"),
    debounce: entries.checked("debounced") ? readDebounce(entries) : null,
  };
  if (kind === "pull") return shared;
  const env = readEnv(entries, present?.transform?.env_names ?? []);
  return {
    ...shared,
    url: entries.text("url"),
    settings: readBroker(entries, kind, present),
    give_up_on: kind === "http" ? entries.list("give_up_on") : undefined,
    // Leaving these out of a change would keep what the user has just cleared.
    timeout: entries.optional("timeout") ?? (present && defaultsOf(kind).timeout),
    max_concurrency: entries.number("max_concurrency") ?? (present && defaultsOf(kind).max_concurrency),
    rate_limit: entries.number("rate_limit"),
    breaker: entries.checked("has_breaker")
      ? {
          failures: entries.number("breaker.failures") ?? undefined,
          after: entries.optional("breaker.after") ?? undefined,
        }
      : null,
    headers: readHeaders(entries, present?.header_names ?? []),
    auth: readAuth(entries),
    tls: readTls(entries, present?.tls),
    transform: env && { env },
  } satisfies Schemas["DestinationChanges"];
}

function readDebounce(entries: Entries): Schemas["Debounce"] {
  const [key, wait] = [entries.optional("debounce.key"), entries.optional("debounce.wait")];
  if (!key || !wait) throw ApiError.invalid(key ? "debounce.wait" : "debounce.key", "is required");
  return { key, wait, max_wait: entries.optional("debounce.max_wait") };
}
