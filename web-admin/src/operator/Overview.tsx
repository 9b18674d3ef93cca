import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, withQuery } from "@/api/client";
import type { Schemas } from "@/api/types";
import { usePeriod } from "@/charts/period";
import { TrafficCharts } from "@/charts/TrafficCharts";
import { bytes, count, counted, duration, sum } from "@/lib/format";
import { StorageCard } from "@/reports/StorageCard";
import { Badge } from "@/ui/Badge";
import { linkedName } from "@/ui/columns";
import { Card, Facts, Figures, Page } from "@/ui/Page";
import { Empty, Loaded, Notice } from "@/ui/states";
import { Table } from "@/ui/Table";

const NODE_ROLES = ["ingest", "delivery", "retention"];
/** Events come due between passes, so some lag is normal. */
const USUAL_LAG_SECONDS = 900;

export function Overview() {
  const [period, periodPicker] = usePeriod();
  const overview = api.useQuery("get", "/v1/admin/overview", withQuery({ period }), {
    refetchInterval: 15_000,
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Overview" about="All accounts on this installation." actions={periodPicker}>
      <Loaded query={overview}>
        {({
          steps,
          backlog,
          database_bytes,
          storage,
          nodes,
          sweeper,
          busiest,
          troubled,
          troubled_accounts,
          open_alerts,
        }) => (
          <>
            {NODE_ROLES.filter((role) => !nodes.some(({ roles }) => roles.includes(role))).map((role) => (
              <Notice key={role} tone="bad">
                No running node has the {role} role.
              </Notice>
            ))}
            <Figures
              figures={{
                Events: count(sum(steps, (step) => step.accepted)),
                "Failed deliveries": count(sum(steps, (step) => step.failed)),
                Backlog: count(backlog),
                Accounts: count(sweeper.accounts),
                Database: bytes(database_bytes),
              }}
            />
            <TrafficCharts steps={steps} period={period} />
            <div className="columns">
              <Activity title="Busiest accounts" accounts={busiest} empty="No events in the last day" />
              <Activity
                title="Accounts in trouble"
                accounts={troubled}
                empty="No account has an open alert"
                actions={
                  open_alerts > 0 && (
                    <Link href="/alerts">
                      {counted(open_alerts, "open alert")} in {counted(troubled_accounts, "account")}
                    </Link>
                  )
                }
              />
            </div>
            <div className="columns">
              <Nodes nodes={nodes} />
              <div className="stack">
                <Sweeper {...sweeper} />
                <StorageCard storage={storage} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Activity({
  title,
  accounts,
  empty,
  actions,
}: {
  title: string;
  accounts: Schemas["AccountActivity"][];
  empty: string;
  actions?: ReactNode;
}) {
  return (
    <Card title={title} actions={actions}>
      <Table
        rows={accounts}
        empty={<Empty title={empty} />}
        columns={{
          Account: linkedName("/accounts"),
          "Events, 24 h": { figure: (account) => account.events },
          Backlog: { figure: (account) => account.backlog },
          "Open alerts": { figure: (account) => account.open_alerts },
        }}
      />
    </Card>
  );
}

function Nodes({ nodes }: { nodes: Schemas["Node"][] }) {
  return (
    <Card title="Nodes">
      <Table
        rows={nodes}
        empty={<Empty title="No node has reported in the last minute" />}
        columns={{
          Address: ({ address, version }) => (
            <>
              <code>{address}</code> <small>v{version}</small>
            </>
          ),
          Roles: (node) => <small className="wrapping">{node.roles.join(", ")}</small>,
          Spool: ({ spool }) => (spool ? <Spool {...spool} /> : "None"),
          Started: { time: (node) => node.started_at },
        }}
      />
    </Card>
  );
}

function Spool({ requests, bytes: used, limit_bytes, damaged }: Schemas["SpoolReport"]) {
  return (
    <span className="wrapping">
      {requests === 0 ? "Empty" : `${counted(requests, "request")}, ${bytes(used)} of ${bytes(limit_bytes)}`}
      {damaged > 0 && <Notice tone="bad">Damaged in {counted(damaged, "place")}</Notice>}
    </span>
  );
}

function Sweeper({ accounts, accounts_behind, lag_seconds }: Schemas["SweeperProgress"]) {
  const swept = accounts - accounts_behind;
  return (
    <Card
      title="Retention sweeper"
      actions={<Badge state={lag_seconds > USUAL_LAG_SECONDS ? "behind" : "up_to_date"} />}
    >
      <Facts
        facts={{
          Swept: (
            <>
              {count(swept)} of {counted(accounts, "account")}
              <progress aria-label="Accounts swept" value={swept} max={accounts} />
            </>
          ),
          "Most overdue event": accounts_behind > 0 ? `${duration(lag_seconds)} past its window` : "None",
        }}
      />
    </Card>
  );
}
