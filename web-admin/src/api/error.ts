import type { Schemas } from "./types";

export class ApiError extends Error {
  constructor(readonly problem: Schemas["Problem"]) {
    super(problem.detail);
  }

  static async from(response: Response) {
    const { status, headers } = response;
    // A proxy in front of Hookstead answers in its own way.
    if (!headers.get("content-type")?.includes("problem+json")) {
      return new ApiError({ status, code: "unexpected", detail: `The server answered ${status}. Try again.` });
    }
    return new ApiError((await response.json()) as Schemas["Problem"]);
  }

  /** For a mistake that is found before anything is sent. */
  static invalid(field: string, message: string) {
    return new ApiError({ status: 422, code: "invalid", detail: message, errors: [{ field, message }] });
  }
}

export function explain(error: unknown) {
  if (error instanceof TypeError) return "Hookstead could not be reached. Check your connection and try again.";
  return error instanceof Error ? error.message : "Something went wrong.";
}
