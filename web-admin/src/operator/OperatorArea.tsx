import { Building2, Layers, LayoutDashboard, ScrollText, Users as UsersIcon } from "lucide-react";
import { Link, Redirect, Route, Switch } from "wouter";
import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { useFilters } from "@/lib/location";
import { AUDIT_FILTERS, AuditEntries } from "@/reports/AuditEntries";
import { NotFound, Shell } from "@/shell/Shell";
import { AccountDetail } from "./AccountDetail";
import { Accounts } from "./Accounts";
import { Overview } from "./Overview";
import { Plans } from "./Plans";
import { Users } from "./Users";

const NAVIGATION = {
  Installation: [
    { href: "/overview", name: "Overview", icon: LayoutDashboard },
    { href: "/accounts", name: "Accounts", icon: Building2 },
    { href: "/plans", name: "Plans", icon: Layers },
    { href: "/users", name: "Operators and users", icon: UsersIcon },
    { href: "/audit-log", name: "Audit log", icon: ScrollText },
  ],
};

export function OperatorArea() {
  return (
    <Shell place="Operator console" navigation={NAVIGATION}>
      <Switch>
        <Route path="/">
          <Redirect to="/overview" replace />
        </Route>
        <Route path="/overview" component={Overview} />
        <Route path="/accounts" component={Accounts} />
        <Route path="/accounts/:id">{({ id }) => <AccountDetail id={id} />}</Route>
        <Route path="/plans" component={Plans} />
        <Route path="/users" component={Users} />
        <Route path="/audit-log" component={AuditLog} />
        <Route component={NotFound} />
      </Switch>
    </Shell>
  );
}

function AuditLog() {
  const [filters] = useFilters(AUDIT_FILTERS);
  return (
    <AuditEntries
      query={api.useInfiniteQuery("get", "/v1/admin/audit-log", withQuery(filters), PAGED)}
      account={(id) => <AccountLink id={id} />}
    />
  );
}

/**
 * By id, since an installation can have more accounts than are worth loading. It asks the list, because reading one
 * account would add to its audit log. A purged account has only its id.
 */
function AccountLink({ id }: { id: string }) {
  const { data, isPending } = api.useQuery("get", "/v1/admin/accounts", withQuery({ q: id }), { staleTime: 60_000 });
  const account = data?.data.find((account) => account.id === id);
  if (!account) return !isPending && <code className="muted clipped">{id}</code>;
  return (
    <Link href={`/accounts/${id}`} className="quiet clipped">
      {account.name}
    </Link>
  );
}
