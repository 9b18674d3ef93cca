import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { counted } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { Badge } from "@/ui/Badge";
import { Segments } from "@/ui/filters";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { AccountLink, LinkIntoAccount } from "./AccountLink";
import { RetryAcross } from "./jobs/groupActions";
import { OneAccountNotice } from "./OneAccountNotice";

export function FailingDestinations() {
  const [{ show = "both", account_id }, change, bind] = useFilters(["show", "account_id"]);
  const query = withQuery({ state: show === "both" ? "failing,down" : show, account_id });
  const destinations = api.useInfiniteQuery("get", "/v1/admin/destinations", query, {
    ...PAGED,
    refetchInterval: 10_000,
  });
  const total = destinations.data?.pages[0]?.total;
  return (
    <Page title="Failing destinations" about="Those of every account." actions={<RetryAcross />}>
      <div className="filters">
        <Segments
          label="Show"
          options={["both", "failing", "down"]}
          value={show}
          onChange={(show) => change({ show })}
        />
      </div>
      <OneAccountNotice {...bind("account_id")} />
      <Card title={total === undefined ? "Destinations" : counted(total, "destination")}>
        <PagedTable
          query={destinations}
          empty={<Empty title="No destination is in trouble" />}
          columns={{
            Name: ({ id, account_id, name }) => (
              <LinkIntoAccount account={account_id} path={`/destinations/${id}`} text={name} />
            ),
            Account: (destination) => <AccountLink {...destination} />,
            Health: ({ health }) => <Badge state={health.state} />,
            Backlog: { figure: ({ health }) => health.backlog },
            "Failing since": { time: ({ health }) => health.failing_since },
          }}
        />
      </Card>
    </Page>
  );
}
