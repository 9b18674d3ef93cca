import type { Entry } from "./entries";

export interface Change {
  /** Such as `breaker.after`. */
  name: string;
  before: unknown;
  after: unknown;
}

/** These follow from other fields, or say nothing to a person. */
const LEFT_OUT = new Set([
  "id",
  "account_id",
  "created_at",
  "created_by",
  "former_windows",
  "health",
  "limits",
  "mail",
  "only_account",
  "shortening",
  "sso_redirect_uri",
  "storage",
  "warnings",
]);

/** A user wrote these as JSON, and reads them as such. */
const KEPT_WHOLE = new Set(["dedup.key", "filter", "metadata", "split", "type_from"]);

function flatten(value: unknown, name: string): [string, unknown][] {
  if (!(value instanceof Object) || Array.isArray(value) || KEPT_WHOLE.has(name)) return [[name, value]];
  return Object.entries(value).flatMap(([key, inner]) =>
    !name && LEFT_OUT.has(key) ? [] : flatten(inner, name ? `${name}.${key}` : key),
  );
}

export function changesIn(entry: Entry): Change[] {
  const [before, after] = [new Map(flatten(entry.before ?? {}, "")), new Map(flatten(entry.after ?? {}, ""))];
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((name) => ({ name, before: before.get(name), after: after.get(name) }))
    .filter(({ before, after }) => JSON.stringify(before ?? null) !== JSON.stringify(after ?? null));
}
