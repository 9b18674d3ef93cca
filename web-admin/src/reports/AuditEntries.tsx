import type { ReactNode } from "react";
import type { Schemas } from "@/api/types";
import { inWords } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { Badge } from "@/ui/Badge";
import { Dialog } from "@/ui/Dialog";
import { TextFilter, TimeRange } from "@/ui/filters";
import { Card, Facts, Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { type PagedQuery, PagedTable } from "@/ui/PagedTable";

type Entry = Schemas["AuditEntry"];

export const AUDIT_FILTERS = ["action", "target", "actor_id", "account_id", "since", "until"] as const;

interface Props {
  query: PagedQuery<Entry>;
  /** Draws an entry's account, where the log covers more than one. */
  account?: (id: string) => ReactNode;
}

export function AuditEntries({ query, account }: Props) {
  const [, , bind] = useFilters(AUDIT_FILTERS);
  return (
    <Page title="Audit log" about="What was done, and by whom.">
      <div className="filters">
        <TextFilter label="Action" {...bind("action")} />
        <TextFilter label="Target" {...bind("target")} />
        <TextFilter label="Actor’s id" {...bind("actor_id")} />
        {account && <TextFilter label="Account’s id" {...bind("account_id")} />}
        <TimeRange bind={bind} />
      </div>
      <Card>
        <PagedTable
          query={query}
          empty={<Empty title="No entries" />}
          columns={{
            Action: (entry) => (
              <Dialog opener={entry.action} look="link" title={entry.action}>
                <Details entry={entry} />
              </Dialog>
            ),
            Actor: ({ actor }) => (
              <>
                {actor.name ?? inWords(actor.kind)} {actor.kind === "operator" && <Badge state="operator" />}
              </>
            ),
            Account: account ? ({ account_id }) => account_id && account(account_id) : false,
            Target: (entry) => (
              <code className="muted clipped" title={entry.target ?? undefined}>
                {entry.target}
              </code>
            ),
            When: { time: (entry) => entry.at },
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
