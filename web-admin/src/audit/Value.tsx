import { Fragment } from "react";
import { inWords } from "@/lib/format";
import { Name } from "@/reports/Name";
import { Time } from "@/ui/Time";
import { isId } from "./entries";

/** The fields that hold one of the API's own words. All other text is a user's, and stays as it is. */
const CHOICES =
  /(^|\.)(alert_kinds|auth_type|kind|paused_reason|provider|purpose|role|default_role|signing|stale_events)$/;

/** For these, nothing set means everything. */
const ALL_BY_DEFAULT = ["alert_kinds", "endpoint_ids", "event_types"];

interface Props {
  name: string;
  value: unknown;
  /** The account in which ids are looked up. */
  account?: string | null;
}

/** A field's value in an entry. */
export function Value({ name, value, account }: Props) {
  if (value == null) return ALL_BY_DEFAULT.includes(name) ? "All" : "Not set";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return String(value);
  if (typeof value === "string") {
    if (name.endsWith("_at") || name.endsWith("_until")) return <Time at={value} />;
    if (isId(value)) return <Name id={value} account={account} />;
    return CHOICES.test(name) ? inWords(value) : value;
  }
  if (!Array.isArray(value)) return <code>{JSON.stringify(value)}</code>;
  if (value.length === 0) return "None";
  return value.map((item: unknown, index) => (
    <Fragment key={index}>
      {index > 0 && ", "}
      <Value name={name} value={item} account={account} />
    </Fragment>
  ));
}
