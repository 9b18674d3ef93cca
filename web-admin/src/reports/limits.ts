import type { Schemas } from "@/api/types";
import { bytes, count } from "@/lib/format";

export type LimitName = keyof Schemas["Limits"];

export const LIMIT_LABELS: Record<LimitName, string> = {
  event_retention: "Event retention",
  dedup_retention: "Dedup retention",
  monthly_events: "Events a month",
  max_body_bytes: "Largest body",
  max_endpoints: "Endpoints",
  max_destinations: "Destinations",
  ingest_rate: "Requests a second",
  delivery_rate: "Deliveries a second",
  api_rate: "API calls a second",
};

export const LIMIT_NAMES = Object.keys(LIMIT_LABELS) as LimitName[];

export function describeLimit(limits: Schemas["Limits"], name: LimitName) {
  const limit = limits[name];
  if (typeof limit !== "number") return limit ?? "No limit";
  return name === "max_body_bytes" ? bytes(limit) : count(limit);
}
