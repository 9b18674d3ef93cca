import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { client } from "@/api/client";
import { directory } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { counted } from "@/lib/format";
import { LIMIT_LABELS, LIMIT_NAMES, type LimitName } from "@/reports/limits";
import { FormDialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input, Select } from "@/ui/fields";
import { Loaded, Notice } from "@/ui/states";
import { Time } from "@/ui/Time";

type Limits = Schemas["LimitSettings"];

const NO_LIMIT = "none";
const HINTS: Partial<Record<LimitName, string>> = {
  event_retention: "Such as 30d.",
  dedup_retention: "A duration, or forever.",
  max_body_bytes: "In bytes, up to 25 MiB.",
};

export function usePlanOptions() {
  return useQuery({
    ...directory<Schemas["Plan"]>("plans", (page) => client.GET("/v1/admin/plans", page)),
    select: (plans) => plans.map(({ name }) => ({ id: name, name })),
  });
}

/** A select applies its initial value only as it mounts, so this waits for the plans. */
export function PlanField(props: { initial?: string; none?: string }) {
  return (
    <Loaded query={usePlanOptions()}>
      {(plans) => <Select name="plan" label="Plan" options={plans} {...props} />}
    </Loaded>
  );
}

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
          label={LIMIT_LABELS[name]}
          hint={HINTS[name]}
          required={name === "event_retention" && !areOverrides}
          initial={areOverrides && limits[name] === null ? NO_LIMIT : limits[name]}
          placeholder={areOverrides ? "As the plan" : name in HINTS ? undefined : "No limit"}
        />
      ))}
    </div>
  );
}

interface Props {
  opener: string;
  title: string;
  /** What the change would remove. Null if it leaves the retention as it is. */
  preview: (entries: Entries) => Promise<Schemas["RetentionPreview"]> | null;
  save: (entries: Entries) => Promise<unknown>;
  children: ReactNode;
}

/** Saves at once, unless the change would remove events. Then it first says how many, and when. */
export function RetentionDialog({ preview, save, ...dialog }: Props) {
  async function saveOrAsk(entries: Entries) {
    const loss = await preview(entries);
    if (loss && loss.events > 0) return { loss, entries };
    await save(entries);
    return null;
  }
  return (
    <FormDialog
      {...dialog}
      submitLabel="Save"
      submit={saveOrAsk}
      next={(question) =>
        question && (
          <Step danger submitLabel="Shorten retention" submit={() => save(question.entries)}>
            <Notice tone="warn">
              This deletes <strong>{counted(question.loss.events, "event")}</strong> in{" "}
              {counted(question.loss.accounts, "account")}, from <Time at={question.loss.takes_effect_at} />. Until
              then, lengthening the window again keeps them.
            </Notice>
          </Step>
        )
      }
    />
  );
}
