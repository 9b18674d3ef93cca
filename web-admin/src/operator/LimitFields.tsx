import type { Schemas } from "@/api/types";
import { fieldLabel } from "@/api/wording";
import { LIMIT_NAMES, type LimitName } from "@/reports/limits";
import type { Windows } from "@/reports/retention";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";

type Limits = Schemas["LimitSettings"];

const NO_LIMIT = "none";
const HINTS: Partial<Record<LimitName, string>> = {
  event_retention: "Such as 30d.",
  dedup_retention: "A duration, or forever.",
  max_body_bytes: "In bytes, up to 25 MiB.",
};

/** An empty field gives `whenEmpty`: null lifts a plan's limit, and undefined leaves an account with its plan's. */
export function readLimits(entries: Entries, whenEmpty: null | undefined): Limits {
  function read(name: LimitName) {
    const typed = entries.optional(name);
    if (typed === null) return whenEmpty;
    if (typed.toLowerCase() === NO_LIMIT) return null;
    return name.endsWith("_retention") ? typed : entries.number(name);
  }
  return Object.fromEntries(LIMIT_NAMES.map((name) => [name, read(name)]));
}

export function LimitFields({ limits = {}, areOverrides }: { limits?: Limits; areOverrides?: boolean }) {
  return (
    <div className="pair">
      {LIMIT_NAMES.map((name) => (
        <Input
          key={name}
          name={name}
          label={fieldLabel(name)}
          hint={HINTS[name]}
          required={name === "event_retention" && !areOverrides}
          initial={areOverrides && limits[name] === null ? NO_LIMIT : limits[name]}
          placeholder={areOverrides ? "As the plan" : name in HINTS ? undefined : "No limit"}
        />
      ))}
    </div>
  );
}

/** The windows that are set, and for the others those that hold otherwise. */
export const windowsOver = (otherwise: Windows, set: Limits): Windows => ({
  event_retention: set.event_retention ?? otherwise.event_retention,
  dedup_retention: set.dedup_retention ?? otherwise.dedup_retention,
});
