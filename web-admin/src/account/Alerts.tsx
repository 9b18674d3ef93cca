import { AlertMessage } from "@/alerts/AlertMessage";
import { Channels } from "@/alerts/Channels";
import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { useFilters } from "@/lib/location";
import { Name } from "@/reports/Name";
import { Badge } from "@/ui/Badge";
import { Segments } from "@/ui/filters";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { useAccount, useRefresh } from "./access";
import { DestinationLink, EndpointLink } from "./names";

export function Alerts() {
  const { may } = useAccount();
  const refresh = useRefresh();
  const [{ show = "all" }, change] = useFilters(["show"]);
  const open = show === "all" ? undefined : show === "open";
  const alerts = api.useInfiniteQuery("get", "/v1/alerts", withQuery({ open }), { ...PAGED, ...refresh });
  return (
    <Page
      title="Alerts"
      actions={
        <Segments
          label="Show"
          options={["all", "open", "resolved"]}
          value={show}
          onChange={(show) => change({ show })}
        />
      }
    >
      <Card>
        <PagedTable
          query={alerts}
          empty={<Empty title="No alerts">Failed deliveries, outages and rejections raise one.</Empty>}
          columns={{
            Alert: (alert) => <AlertMessage alert={alert} />,
            Status: (alert) => <Badge state={alert.resolved_at ? "resolved" : "open"} />,
            About: ({ destination_id, endpoint_id, channel_id }) =>
              destination_id ? (
                <DestinationLink id={destination_id} />
              ) : endpoint_id ? (
                <EndpointLink id={endpoint_id} />
              ) : channel_id ? (
                <Name id={channel_id} />
              ) : (
                "The account"
              ),
            Raised: { time: (alert) => alert.raised_at },
            Resolved: { time: (alert) => alert.resolved_at },
          }}
        />
      </Card>
      <Channels route="/v1/alert-channels" title="Channels" mayChange={may.configure} refresh={refresh}>
        Add one to hear of alerts in Slack or Discord, by webhook or by email. Until then, losses are mailed to the
        admins if this installation sends mail.
      </Channels>
    </Page>
  );
}
