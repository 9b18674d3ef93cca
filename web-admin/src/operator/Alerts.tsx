import { AlertMessage } from "@/alerts/AlertMessage";
import { Channels } from "@/alerts/Channels";
import { ALERT_KINDS } from "@/alerts/kinds";
import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { counted } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { Badge } from "@/ui/Badge";
import { Segments, SelectFilter } from "@/ui/filters";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { AccountLink } from "./AccountLink";
import { OneAccountNotice } from "./OneAccountNotice";

const REFRESH = { refetchInterval: 10_000 };

export function Alerts() {
  const [{ show = "open", account_id, ...filters }, change, bind] = useFilters(["show", "kind", "account_id"]);
  const query = {
    open: show === "all" ? undefined : show === "open",
    kind: ALERT_KINDS.find((kind) => kind === filters.kind),
    account_id,
  };
  const alerts = api.useInfiniteQuery("get", "/v1/admin/alerts", withQuery(query), { ...PAGED, ...REFRESH });
  const total = alerts.data?.pages[0]?.total;
  return (
    <Page title="Alerts" about="Those of every account.">
      <div className="filters">
        <SelectFilter label="Kind" options={ALERT_KINDS} {...bind("kind")} />
        <Segments
          label="Show"
          options={["open", "resolved", "all"]}
          value={show}
          onChange={(show) => change({ show })}
        />
      </div>
      <OneAccountNotice {...bind("account_id")} />
      <Card title={total === undefined ? "Alerts" : counted(total, show === "all" ? "alert" : `${show} alert`)}>
        <PagedTable
          query={alerts}
          empty={<Empty title="No alerts" />}
          columns={{
            Alert: (alert) => <AlertMessage alert={alert} />,
            Account: (alert) => <AccountLink {...alert} />,
            Status: (alert) => <Badge state={alert.resolved_at ? "resolved" : "open"} />,
            Raised: { time: (alert) => alert.raised_at },
          }}
        />
      </Card>
      <Channels route="/v1/admin/alert-channels" title="On-call channels" mayChange refresh={REFRESH}>
        Add one to hear of every account’s alerts in Slack or Discord, by webhook or by email.
      </Channels>
    </Page>
  );
}
