// The fields that a job has in one account and across many.

import type { Selection } from "@/api/types";
import type { Entries } from "@/ui/Entries";
import { Checkbox, Input } from "@/ui/fields";

export const ERASURE_WARNING =
  "Each event’s contents, kept duplicates and receivers’ replies are gone for good, and its pending deliveries are cancelled.";

export function ReferenceField({ hint = "Such as a ticket. The audit log keeps it." }: { hint?: string }) {
  return <Input name="reference" label="Reference" placeholder="None" hint={hint} />;
}

export const readReference = (entries: Entries) => entries.optional("reference") ?? undefined;

export function ReplayFields() {
  return (
    <>
      <Input name="rate" label="Events a second" placeholder="No limit of its own" inputMode="decimal" />
      <Checkbox name="new_id" label="Use a new webhook-id, so that receivers handle it again" />
    </>
  );
}

export const readReplay = (entries: Entries) => ({
  new_id: entries.checked("new_id"),
  rate: entries.number("rate") ?? undefined,
});

export function PartialWordsField() {
  return <Checkbox name="partial_words" label="Also erase where it is only part of a word" />;
}

/** What arrives after the count was not agreed to. */
export const upTo = (countedAt: string | undefined, select: Selection): Selection =>
  !countedAt || (select.until && new Date(select.until) < new Date(countedAt))
    ? select
    : { ...select, until: countedAt };

export const textsOf = ({ q, texts }: Pick<Selection, "q" | "texts">) => [...(q ? [q] : []), ...(texts ?? [])];

export const quoted = (texts: string[]) => texts.map((text) => `“${text}”`).join(", ");
