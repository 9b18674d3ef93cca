import type { Schemas } from "@/api/types";

export const ALERT_KINDS: Schemas["AlertKind"][] = [
  "delivery_failed",
  "destination_down",
  "destination_gone",
  "transform_failing",
  "recovery_failing",
  "backlog_old",
  "rejections",
  "endpoint_silent",
  "quota_near",
  "quota_passed",
  "events_expiring",
  "events_expired",
  "deliveries_skipped",
  "events_unrouted",
  "rejections_expiring",
  "duplicates_differ",
  "channel_failing",
];
