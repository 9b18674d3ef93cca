import {
  Bell,
  Building2,
  Gauge,
  History,
  Layers,
  LayoutDashboard,
  ScrollText,
  Send,
  Users as UsersIcon,
} from "lucide-react";
import { Redirect, Route, Switch } from "wouter";
import { api, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import { AuditLogPage, useAuditQuery } from "@/audit/AuditLogPage";
import { useFilters } from "@/lib/location";
import { NotFound, Shell } from "@/shell/Shell";
import { AccountLink } from "./AccountLink";
import { AccountDetail } from "./accounts/AccountDetail";
import { Accounts } from "./accounts/Accounts";
import { Alerts } from "./Alerts";
import { FailingDestinations } from "./FailingDestinations";
import { GroupDetail } from "./jobs/GroupDetail";
import { JobGroups } from "./jobs/JobGroups";
import { OneAccountNotice } from "./OneAccountNotice";
import { Overview } from "./Overview";
import { Plans } from "./Plans";
import { Usage } from "./Usage";
import { Users } from "./Users";

const NAVIGATION = {
  Monitor: [
    { href: "/overview", name: "Overview", icon: LayoutDashboard },
    { href: "/alerts", name: "Alerts", icon: Bell },
    { href: "/destinations", name: "Failing destinations", icon: Send },
    { href: "/jobs", name: "Jobs", icon: History },
  ],
  Installation: [
    { href: "/accounts", name: "Accounts", icon: Building2 },
    { href: "/plans", name: "Plans", icon: Layers },
    { href: "/usage", name: "Usage", icon: Gauge },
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
        <Route path="/alerts" component={Alerts} />
        <Route path="/destinations" component={FailingDestinations} />
        <Route path="/jobs" component={JobGroups} />
        <Route path="/jobs/:id">{({ id }) => <GroupDetail id={id} />}</Route>
        <Route path="/usage" component={Usage} />
        <Route path="/plans" component={Plans} />
        <Route path="/users" component={Users} />
        <Route path="/audit-log" component={AuditLog} />
        <Route component={NotFound} />
      </Switch>
    </Shell>
  );
}

function AuditLog() {
  const [filters, , bind] = useFilters(["account_id"]);
  const query = withQuery({ ...useAuditQuery(), ...filters });
  return (
    <AuditLogPage
      query={api.useInfiniteQuery("get", "/v1/admin/audit-log", query, PAGED)}
      account={(entry) => <AccountLink {...entry} />}
    >
      <OneAccountNotice {...bind("account_id")} />
    </AuditLogPage>
  );
}
