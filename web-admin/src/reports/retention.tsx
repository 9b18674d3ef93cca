import type { ReactNode } from "react";
import type { Account, Schemas } from "@/api/types";
import { listed, milliseconds } from "@/lib/format";
import { Notice } from "@/ui/states";
import { Time } from "@/ui/Time";

export type Windows = Pick<Schemas["Limits"], "event_retention" | "dedup_retention">;

const NAMES = [
  ["event_retention", "event retention"],
  ["dedup_retention", "dedup retention"],
] as const;

/** The windows that get shorter. */
export const shortened = (from: Windows, to: Windows) =>
  NAMES.filter(([name]) => milliseconds(to[name]) < milliseconds(from[name]));

/** Such as "event retention from 30d to 7d". Empty if no window gets shorter. */
export const describeShortening = (from: Windows, to: Windows) =>
  listed(shortened(from, to).map(([name, words]) => `${words} from ${from[name]} to ${to[name]}`));

export function ShorteningNotice({
  account: { shortening, limits },
  action,
}: {
  account: Account & Schemas["RetentionStatus"];
  action?: ReactNode;
}) {
  if (!shortening) return null;
  return (
    <Notice tone="warn" action={action}>
      A change shortens {describeShortening(shortening, limits)} on <Time at={shortening.applies_at} />. Until then it
      can be undone{!action && " by the operator"}.
    </Notice>
  );
}
