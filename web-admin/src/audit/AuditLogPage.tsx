import type { ReactNode } from "react";
import { useFilters } from "@/lib/location";
import { Dialog } from "@/ui/Dialog";
import { Checkbox } from "@/ui/fields";
import { TextFilter, TimeRange } from "@/ui/filters";
import { Card, Page } from "@/ui/Page";
import { type PagedQuery, PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { Actor } from "./Actor";
import { describeAction, describeTarget, type Entry } from "./entries";
import { EntryDetails, Summary } from "./EntryDetails";

const FILTERS = ["actor", "q", "since", "until", "views"] as const;

export function useAuditQuery() {
  const [filters] = useFilters(FILTERS);
  return { ...filters, views: filters.views === "true" };
}

interface Props {
  query: PagedQuery<Entry>;
  /** Draws an entry's account, where the log covers more than one. */
  account?: (entry: Entry) => ReactNode;
  children?: ReactNode;
}

export function AuditLogPage({ query, account, children }: Props) {
  const [{ views }, change, bind] = useFilters(FILTERS);
  return (
    <Page title="Audit log" about="What was done, and by whom.">
      <div className="filters">
        <TextFilter label="Person or key" {...bind("actor")} />
        <TextFilter label="Word" {...bind("q")} />
        <TimeRange bind={bind} />
        <Checkbox
          label="Show operators’ views"
          checked={views === "true"}
          onChange={({ target }) => change({ views: target.checked ? "true" : "" })}
        />
      </div>
      {children}
      <Card>
        <PagedTable
          query={query}
          empty={<Empty title="No entries" />}
          columns={{
            What: (entry) => (
              <div className="prose">
                <Dialog opener={describeAction(entry)} look="link" title={describeAction(entry)}>
                  <EntryDetails entry={entry} />
                </Dialog>
                <Summary entry={entry} />
              </div>
            ),
            Target: describeTarget,
            Who: (entry) => <Actor entry={entry} />,
            Account: account ?? false,
            When: { time: (entry) => entry.at },
          }}
        />
      </Card>
    </Page>
  );
}
