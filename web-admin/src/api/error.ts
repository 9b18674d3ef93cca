import { timeZone } from "@/lib/preferences";
import type { Schemas } from "./types";
import { plainly } from "./wording";

const SHORT_WAIT_SECONDS = 10;

export class ApiError extends Error {
  constructor(
    readonly problem: Schemas["Problem"],
    /** When a limit that refused the request ends, if that is long enough to be worth saying. */
    readonly retryAt?: Date,
  ) {
    super(problem.detail);
  }

  static async from(response: Response) {
    const { status, headers } = response;
    // A proxy in front of Hookstead answers in its own way.
    if (!headers.get("content-type")?.includes("problem+json")) {
      return new ApiError({ status, code: "unexpected", detail: `The server answered ${status}. Try again.` });
    }
    const wait = Number(headers.get("retry-after"));
    const retryAt = wait > SHORT_WAIT_SECONDS ? new Date(Date.now() + wait * 1000) : undefined;
    return new ApiError((await response.json()) as Schemas["Problem"], retryAt);
  }

  /** For a mistake that is found before anything is sent. */
  static invalid(field: string, message: string) {
    return new ApiError({ status: 422, code: "invalid", detail: message, errors: [{ field, message }] });
  }
}

export function explain(error: unknown) {
  if (error instanceof TypeError) return "Hookstead could not be reached. Check your connection and try again.";
  if (!(error instanceof ApiError)) return error instanceof Error ? error.message : "Something went wrong.";
  const until = error.retryAt ? ` That limit lasts until ${timeOfDay(error.retryAt)}.` : "";
  return plainly(error.message) + until;
}

function timeOfDay(at: Date) {
  const isUtc = timeZone.get() === "UTC";
  const time = at.toLocaleTimeString(undefined, { hourCycle: "h23", timeZone: isUtc ? "UTC" : undefined });
  return isUtc ? `${time} UTC` : time;
}
