// What an account is called, here and in the operator's own systems.

import { ApiError } from "@/api/error";
import type { OperatedAccount } from "@/api/types";
import type { Entries } from "@/ui/Entries";
import { CodeInput, Input } from "@/ui/fields";

export const metadataLines = (account?: OperatedAccount) =>
  Object.entries(account?.metadata ?? {})
    .map((pair) => pair.join("="))
    .join("\n");

export function IdentityFields({ account }: { account?: OperatedAccount }) {
  return (
    <>
      <Input name="name" label="Name" required />
      <Input
        name="external_id"
        label="External id"
        placeholder="None"
        hint="Its id in your billing system. No two accounts share one."
      />
      <CodeInput name="metadata" label="Metadata" initial={metadataLines(account)} placeholder="region=eu" rows={2} />
    </>
  );
}

function splitPair(line: string) {
  const sign = line.indexOf("=");
  if (sign < 1) throw ApiError.invalid("metadata", "must have one name=value on each line");
  return [line.slice(0, sign).trim(), line.slice(sign + 1).trim()] as const;
}

export const readIdentity = (entries: Entries) => ({
  name: entries.text("name"),
  external_id: entries.optional("external_id"),
  metadata: Object.fromEntries(entries.lines("metadata").map(splitPair)),
});

/** Moves the refusal of an id that is taken to its field. */
export function pointAtTakenId(error: unknown): never {
  const isTaken = error instanceof ApiError && error.problem.code === "external_id_taken";
  throw isTaken ? ApiError.invalid("external_id", "belongs to another account") : error;
}
