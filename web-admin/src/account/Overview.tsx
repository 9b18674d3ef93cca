import { keepPreviousData } from "@tanstack/react-query";
import { Link, Redirect } from "wouter";
import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { plainly } from "@/api/wording";
import { Chart } from "@/charts/Chart";
import { usePeriod } from "@/charts/period";
import { TrafficCharts, trafficTotals } from "@/charts/TrafficCharts";
import { counted } from "@/lib/format";
import { Badge, toneOf } from "@/ui/Badge";
import { linkedName } from "@/ui/columns";
import { Card, Figures, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty, Loaded, Notice } from "@/ui/states";
import { useAccount, useRefresh } from "./access";

const LATENCY = [
  { key: "median_ms", name: "Median", color: "var(--chart-main)" },
  { key: "p95_ms", name: "95th percentile", color: "var(--chart-warn)" },
];
const REFRESH_MS = 10_000;
const DESTINATIONS_SHOWN = 8;
const DELIVERIES_IN_STRIP = 24;

export function Overview() {
  const { may } = useAccount();
  const [period, periodPicker] = usePeriod();
  const refresh = useRefresh(REFRESH_MS);
  const traffic = api.useQuery("get", "/v1/traffic", withQuery({ period }), {
    ...refresh,
    placeholderData: keepPreviousData,
  });
  const openAlerts = api.useQuery("get", "/v1/alerts", withQuery({ open: true }), refresh).data;
  const alerts = openAlerts?.data ?? [];
  const endpoints = api.useQuery("get", "/v1/endpoints", withQuery({ limit: 1 }));
  const isNew = !endpoints.isFetching && endpoints.data?.data.length === 0;
  if (isNew && may.configure) return <Redirect to="/connect" replace />;
  return (
    <Page title="Overview" actions={periodPicker}>
      {alerts[0] && (
        <Notice
          tone="warn"
          action={
            <Link href="/alerts?show=open">
              {openAlerts?.next_cursor && "Over "}
              {counted(alerts.length, "open alert")}
            </Link>
          }
        >
          {plainly(alerts[0].message)}
        </Notice>
      )}
      <Loaded query={traffic}>
        {({ steps, latency }) => (
          <>
            <Figures figures={trafficTotals(steps)} />
            <TrafficCharts steps={steps} period={period} />
            <div className="columns">
              <Chart title="Receivers’ latency, ms" lines series={LATENCY} steps={latency} period={period} />
              <DestinationHealth />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function DestinationHealth() {
  const destinations = api.useInfiniteQuery("get", "/v1/destinations", withQuery({ limit: DESTINATIONS_SHOWN }), {
    ...PAGED,
    ...useRefresh(REFRESH_MS),
  });
  return (
    <Card title="Destinations" actions={<Link href="/destinations">View all</Link>}>
      <PagedTable
        query={destinations}
        empty={<Empty title="No destinations">Events are stored, and sent nowhere.</Empty>}
        columns={{
          Name: linkedName("/destinations"),
          Health: ({ health }) => <Badge state={health.state} />,
          Latest: ({ id }) => <LatestDeliveries destination={id} />,
          Backlog: { figure: ({ health }) => health.backlog },
        }}
      />
    </Card>
  );
}

function LatestDeliveries({ destination }: { destination: Schemas["DestinationId"] }) {
  const query = withQuery({ destination_id: destination, limit: DELIVERIES_IN_STRIP });
  const deliveries = api.useQuery("get", "/v1/deliveries", query, useRefresh(REFRESH_MS)).data?.data ?? [];
  const summary = `${deliveries.filter(({ status }) => status === "delivered").length} of the last ${deliveries.length} delivered`;
  return (
    <span className="strip" role="img" aria-label={summary} title={summary}>
      {deliveries.toReversed().map(({ id, status }) => (
        <i key={id} className={toneOf(status)} />
      ))}
    </span>
  );
}
