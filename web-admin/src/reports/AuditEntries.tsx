import type { Schemas } from "@/api/types";
import { inWords } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { Badge } from "@/ui/Badge";
import { Dialog } from "@/ui/Dialog";
import { TextFilter, TimeFilter } from "@/ui/filters";
import { Card, Facts, Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { type PagedQuery, PagedTable } from "@/ui/Table";
import { Time } from "@/ui/Time";

type Entry = Schemas["AuditEntry"];

export const AUDIT_FILTERS = ["action", "target", "actor_id", "account_id", "since", "until"] as const;

export function AuditEntries({ query }: { query: PagedQuery<Entry> }) {
  const [filters, change] = useFilters(AUDIT_FILTERS);
  const bind = (name: keyof typeof filters) => ({
    value: filters[name],
    onChange: (value: string) => change({ [name]: value }),
  });
  return (
    <Page title="Audit log" about="What was done, and by whom.">
      <div className="filters">
        <TextFilter label="Action" {...bind("action")} />
        <TextFilter label="Target" {...bind("target")} />
        <TextFilter label="Actor’s id" {...bind("actor_id")} />
        <TimeFilter label="From" {...bind("since")} />
        <TimeFilter label="To" {...bind("until")} />
      </div>
      <Card>
        <PagedTable
          query={query}
          empty={<Empty title="No entries" />}
          columns={{
            Action: (entry) => entry.action,
            Actor: ({ actor }) => (
              <>
                {actor.name ?? inWords(actor.kind)} {actor.kind === "operator" && <Badge state="operator" />}
              </>
            ),
            Target: (entry) => <code className="muted">{entry.target}</code>,
            When: (entry) => <Time at={entry.at} />,
            Actions: (entry) => (
              <Dialog opener="Details" title={entry.action}>
                <Details entry={entry} />
              </Dialog>
            ),
          }}
        />
      </Card>
    </Page>
  );
}

function Details({ entry }: { entry: Entry }) {
  const asJson = (value: Entry["before"]) =>
    value && (
      <pre className="well" tabIndex={0}>
        {JSON.stringify(value, null, 2)}
      </pre>
    );
  return (
    <Facts
      facts={{
        Account: entry.account_id,
        "Actor’s id": entry.actor.id,
        Address: entry.address,
        Target: entry.target,
        Before: asJson(entry.before),
        After: asJson(entry.after),
      }}
    />
  );
}
