import { fieldLabel } from "@/api/wording";
import { selectionFacts } from "@/jobs/selection";
import { Facts } from "@/ui/Page";
import { Time } from "@/ui/Time";
import { Actor } from "./Actor";
import { type Change, changesIn } from "./changes";
import { describeTarget, type Entry, jobIn } from "./entries";
import { Value } from "./Value";

const MOST_IN_SUMMARY = 3;

function Changed({ entry, change: { name, before, after } }: { entry: Entry; change: Change }) {
  const show = (value: unknown) => <Value name={name} value={value} account={entry.account_id} />;
  if (!entry.before || !entry.after) return show(entry.after ? after : before);
  return (
    <>
      {show(before)} → {show(after)}
    </>
  );
}

/** What an entry changed, in a line or three. */
export function Summary({ entry }: { entry: Entry }) {
  const job = jobIn(entry);
  if (job) return job.reference && <p className="prose">Reference: {job.reference}</p>;
  // What was made or deleted has too many fields for a line.
  if (!(entry.before && entry.after) && entry.action !== "installation.restored") return null;
  const changes = changesIn(entry);
  return (
    <div className="prose">
      {changes.slice(0, MOST_IN_SUMMARY).map((change) => (
        <p key={change.name}>
          {/* Looking up names would count as an operator's visit to each account in the list. */}
          {fieldLabel(change.name)}:{" "}
          {change.name.endsWith("_ids") ? "changed" : <Changed entry={entry} change={change} />}
        </p>
      ))}
      {changes.length > MOST_IN_SUMMARY && <small>And {changes.length - MOST_IN_SUMMARY} more</small>}
    </div>
  );
}

export function EntryDetails({ entry }: { entry: Entry }) {
  const job = jobIn(entry);
  const recorded = job
    ? { Reference: job.reference, ...selectionFacts(job.selection, entry.account_id) }
    : Object.fromEntries(
        changesIn(entry).map((change) => [fieldLabel(change.name), <Changed entry={entry} change={change} />]),
      );
  return (
    <div className="stack">
      <Facts
        facts={{
          Who: <Actor entry={entry} />,
          When: <Time at={entry.at} />,
          "From the address": entry.address,
          Account: entry.account_name,
          Target: describeTarget(entry) || null,
        }}
      />
      {Object.values(recorded).some(Boolean) && (
        <div className="section">
          <Facts facts={recorded} />
        </div>
      )}
    </div>
  );
}
