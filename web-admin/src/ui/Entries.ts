import { ApiError } from "@/api/error";

/** What was typed into a form, read in the shapes that the API takes. The API does the checking. */
export class Entries {
  constructor(private readonly data: FormData) {}

  text(name: string) {
    const value = this.data.get(name);
    return typeof value === "string" ? value : "";
  }

  optional(name: string) {
    return this.text(name).trim() || null;
  }

  number(name: string) {
    const typed = this.optional(name);
    if (typed === null) return null;
    if (!Number.isFinite(Number(typed))) throw ApiError.invalid(name, "must be a number");
    return Number(typed);
  }

  /** Separated by commas or lines. */
  list(name: string) {
    return (
      this.optional(name)
        ?.split(/[,\n]/)
        .map((item) => item.trim())
        .filter(Boolean) ?? null
    );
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
      return JSON.parse(this.optional(name) ?? "null") as T | null;
    } catch {
      throw ApiError.invalid(name, "must be valid JSON");
    }
  }
}
