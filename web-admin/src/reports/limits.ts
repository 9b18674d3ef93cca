import type { Schemas } from "@/api/types";
import { bytes, count } from "@/lib/format";

export type LimitName = keyof Schemas["Limits"];

export const LIMIT_NAMES: LimitName[] = [
  "event_retention",
  "dedup_retention",
  "monthly_events",
  "max_body_bytes",
  "max_endpoints",
  "max_destinations",
  "ingest_rate",
  "delivery_rate",
  "api_rate",
];

export function describeLimit(limits: Schemas["Limits"], name: LimitName) {
  const limit = limits[name];
  if (typeof limit !== "number") return limit ?? "No limit";
  return name === "max_body_bytes" ? bytes(limit) : count(limit);
}
