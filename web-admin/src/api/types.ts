import type { components } from "../../generated/schema";

export type Schemas = components["schemas"];

export type Account = Schemas["Account"];
export type OperatedAccount = Schemas["AccountWithStorage"];
export type Attempt = Schemas["Attempt"];
export type Delivery = Schemas["Delivery"];
export type Destination = Schemas["DestinationWithHealth"];
export type DestinationKind = Schemas["DestinationKind"];
export type Endpoint = Schemas["Endpoint"];
export type Job = Schemas["Job"];
export type JobGroup = Schemas["JobGroup"];
export type Provider = Schemas["ProviderDescription"];
export type Role = Schemas["Role"];
export type Selection = Schemas["Selection"];
export type WebhookEvent = Schemas["Event"];

/** From the least to the most that they allow. */
export const ROLES = ["viewer", "developer", "admin"] as const satisfies Role[];

export const STATUSES = [
  "pending",
  "delivered",
  "failed",
  "skipped",
  "cancelled",
  "expired",
] as const satisfies Schemas["Status"][];
