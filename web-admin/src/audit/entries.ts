import type { Schemas } from "@/api/types";
import { inWords } from "@/lib/format";

export type Entry = Schemas["AuditEntry"];

/** Each action that does not read well as it is named. */
const ACTIONS: Record<string, string> = {
  "config.applied": "Configuration file applied",
  "endpoint.recovery_started": "Check for missed events started",
  "installation.restored": "Installation restored from a backup",
  "job_group.cancelled": "Job across accounts cancelled",
  "job_group.started": "Job across accounts started",
  "session.created": "Signed in",
  "session.ended": "Signed out",
  "session.refused": "Sign-in refused",
  "session.token_reused": "Sign-in ended, since its token was reused",
  "user.sso_connected": "Single sign-on connected",
  "user.totp_begun": "Two-step sign-in begun",
  "user.totp_disabled": "Two-step sign-in turned off",
  "user.totp_enabled": "Two-step sign-in turned on",
};

export const describeAction = ({ action, after }: Entry) =>
  (action === "job_group.started" && after?.dry_run ? "Job across accounts previewed" : ACTIONS[action]) ??
  inWords(action.replace(".", " ")).replace(/^Api/, "API").replace(/^Sso/, "Single sign-on").replace(" url ", " URL ");

export const isId = (text: string) => /^[a-z]+_[\da-f]{32}$/.test(text);

/** The page for a route that an operator read. */
const viewed = (route: string) =>
  inWords(
    route
      .split("/")
      .slice(2)
      .filter((part) => part !== "admin" && !part.includes("_"))
      .join(", ")
      .replaceAll("-", " "),
  );

/** What was acted on, by its name. Empty where it has none, as for a sign-in. */
export function describeTarget({ action, target, target_name, before, after }: Entry) {
  if (action === "account.viewed") return viewed(target ?? "");
  const recorded = [after?.name, before?.name, after?.email, before?.email].find((name) => typeof name === "string");
  return target_name ?? recorded ?? (target && !isId(target) ? target : "");
}

/** The job, or the group of jobs, that an entry is about. */
export const jobIn = ({ after }: Entry) =>
  after && "dry_run" in after ? (after as Pick<Schemas["Job"], "id" | "selection" | "reference">) : undefined;
