import { ApiError } from "@/api/error";
import { parseExactly } from "@/lib/json";
import { toUtc } from "@/lib/preferences";

export const splitLines = (typed: string) =>
  typed
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Items are separated by commas or lines. */
export const splitList = (typed: string) => splitLines(typed.replaceAll(",", "\n"));

/** What was typed into a form, read in the shapes that the API takes. The API does the checking. */
export class Entries {
  constructor(
    private readonly data: FormData,
    /** The form as it was opened. */
    private readonly untouched = data,
  ) {}

  /**
   * Those of the settings that the user has changed. The rest are not sent, so an edit can neither alter what a field
   * shows imperfectly nor undo what someone else has saved meanwhile.
   */
  changes<Settings extends object>(read: (entries: Entries) => Settings) {
    const [before, after] = [read(new Entries(this.untouched)), read(this)];
    const changes: Partial<Settings> = {};
    for (const name in after)
      if (JSON.stringify(after[name]) !== JSON.stringify(before[name])) changes[name] = after[name];
    return changes;
  }

  text(name: string) {
    const value = this.data.get(name);
    return typeof value === "string" ? value : "";
  }

  optional(name: string) {
    return this.text(name).trim() || null;
  }

  /** Spaces around a pasted secret are dropped. Spaces alone would pass for no secret, so they are refused. */
  secret(name: string) {
    if (this.text(name) && !this.optional(name)) throw ApiError.invalid(name, "must hold more than spaces");
    return this.optional(name);
  }

  number(name: string) {
    const typed = this.optional(name);
    if (typed === null) return null;
    if (!Number.isFinite(Number(typed))) throw ApiError.invalid(name, "must be a number");
    return Number(typed);
  }

  list(name: string) {
    const typed = this.optional(name);
    return typed === null ? null : splitList(typed);
  }

  /** For texts that may hold commas. */
  lines(name: string) {
    return splitLines(this.text(name));
  }

  moment(name: string) {
    const typed = this.optional(name);
    return typed && toUtc(typed);
  }

  file(name: string) {
    const file = this.data.get(name);
    if (!(file instanceof File) || !file.name) throw ApiError.invalid(name, "must be chosen");
    return file;
  }

  checked(name: string) {
    return this.data.has(name);
  }

  ticked(name: string) {
    return this.data.getAll(name).filter((value) => typeof value === "string");
  }

  choice<T extends string>(name: string, choices: readonly T[]) {
    const chosen = choices.find((choice) => choice === this.text(name));
    if (chosen === undefined) throw ApiError.invalid(name, "must be chosen");
    return chosen;
  }

  json<T>(name: string) {
    try {
      return parseExactly(this.optional(name) ?? "null") as T | null;
    } catch {
      throw ApiError.invalid(name, "must be valid JSON");
    }
  }
}
