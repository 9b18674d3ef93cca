import {
  Activity,
  Bell,
  Copy,
  Gauge,
  History,
  Inbox,
  KeyRound,
  LayoutDashboard,
  LogIn,
  ScrollText,
  Send,
  ShieldX,
  Users,
} from "lucide-react";
import { Link, Redirect, Route, Switch } from "wouter";
import { api } from "@/api/client";
import { ApiError } from "@/api/error";
import { accountInUrl, fromRoot } from "@/lib/location";
import { DeletedAccount } from "@/people/DeletedAccount";
import { useMe } from "@/people/me";
import { beginSignOn } from "@/people/SignOn";
import { ShorteningNotice } from "@/reports/retention";
import { NotFound, Shell } from "@/shell/Shell";
import { ActionButton } from "@/ui/ActionButton";
import { Loaded, Notice } from "@/ui/states";
import { AccountContext, useAccount } from "./access";
import { Alerts } from "./Alerts";
import { DestinationDetail } from "./destinations/DestinationDetail";
import { Destinations } from "./destinations/Destinations";
import { Duplicates } from "./endpoints/Duplicates";
import { EndpointDetail } from "./endpoints/EndpointDetail";
import { Endpoints } from "./endpoints/Endpoints";
import { Rejections } from "./endpoints/Rejections";
import { EventDetail } from "./events/EventDetail";
import { Events } from "./events/Events";
import { FirstRun } from "./FirstRun";
import { JobDetail } from "./jobs/JobDetail";
import { Jobs } from "./jobs/Jobs";
import { Overview } from "./Overview";
import { LazyScriptPage } from "./scripts/LazyScriptPage";
import { ApiKeys } from "./settings/ApiKeys";
import { AuditLog } from "./settings/AuditLog";
import { Members } from "./settings/Members";
import { PlanAndUsage } from "./settings/PlanAndUsage";
import { SingleSignOn } from "./settings/SingleSignOn";

const MONITOR = [
  { href: "/overview", name: "Overview", icon: LayoutDashboard },
  { href: "/events", name: "Events", icon: Activity },
  { href: "/rejections", name: "Rejections", icon: ShieldX },
  { href: "/duplicates", name: "Duplicates", icon: Copy },
  { href: "/alerts", name: "Alerts", icon: Bell },
  { href: "/jobs", name: "Jobs", icon: History },
];
const CONNECT = [
  { href: "/endpoints", name: "Endpoints", icon: Inbox },
  { href: "/destinations", name: "Destinations", icon: Send },
];
const CREDENTIALS = [
  { href: "/api-keys", name: "API keys", icon: KeyRound },
  { href: "/sign-on", name: "Single sign-on", icon: LogIn },
];
const ACCOUNT = [
  { href: "/usage", name: "Plan and usage", icon: Gauge },
  { href: "/members", name: "Members", icon: Users },
  { href: "/audit-log", name: "Audit log", icon: ScrollText },
];

export function AccountArea() {
  const account = api.useQuery("get", "/v1/account");
  const deleted = useMe().deleted_accounts.find(({ id }) => id === accountInUrl());
  if (account.data)
    return (
      <AccountContext value={account.data}>
        <Views />
      </AccountContext>
    );
  return (
    <Shell place="Hookstead" navigation={{}}>
      {account.error instanceof ApiError && account.error.problem.code === "sso_required" ? (
        <Notice action={<ActionButton action={() => beginSignOn(accountInUrl())}>Sign in</ActionButton>}>
          This account requires its own single sign-on.
        </Notice>
      ) : account.isError && deleted ? (
        <DeletedAccount {...deleted} />
      ) : (
        <Loaded query={account}>{() => null}</Loaded>
      )}
    </Shell>
  );
}

function Views() {
  const { account, may } = useAccount();
  const navigation = {
    Monitor: MONITOR,
    Connect: CONNECT,
    Account: may.seeCredentials ? [...ACCOUNT, ...CREDENTIALS] : ACCOUNT,
  };
  return (
    <Shell place={account.name} navigation={navigation} banner={<Banners />}>
      <Switch>
        <Route path="/">
          <Redirect to="/overview" replace />
        </Route>
        <Route path="/overview" component={Overview} />
        {may.configure && <Route path="/connect" component={FirstRun} />}
        <Route path="/events" component={Events} />
        <Route path="/events/:id">{({ id }) => <EventDetail key={id} id={id} />}</Route>
        <Route path="/rejections" component={Rejections} />
        <Route path="/duplicates" component={Duplicates} />
        <Route path="/alerts" component={Alerts} />
        <Route path="/jobs" component={Jobs} />
        <Route path="/jobs/:id">{({ id }) => <JobDetail id={id} />}</Route>
        <Route path="/endpoints" component={Endpoints} />
        <Route path="/endpoints/:id">{({ id }) => <EndpointDetail id={id} />}</Route>
        <Route path="/destinations" component={Destinations} />
        <Route path="/destinations/:id">{({ id }) => <DestinationDetail key={id} id={id} />}</Route>
        {may.configure && (
          <Route path="/destinations/:id/script">{({ id }) => <LazyScriptPage key={id} id={id} />}</Route>
        )}
        <Route path="/usage" component={PlanAndUsage} />
        <Route path="/members" component={Members} />
        {may.seeCredentials && <Route path="/api-keys" component={ApiKeys} />}
        {may.seeCredentials && <Route path="/sign-on" component={SingleSignOn} />}
        <Route path="/audit-log" component={AuditLog} />
        <Route component={NotFound} />
      </Switch>
    </Shell>
  );
}

function Banners() {
  const { account } = useAccount();
  return (
    <>
      {useMe().operator && (
        <Notice tone="warn" action={<Link href={fromRoot(`/operator/accounts/${account.id}`)}>Leave</Link>}>
          You are in {account.name} as an operator. What you view and change is written to its audit log.
        </Notice>
      )}
      {account.suspended && (
        <Notice tone="warn">
          This account is suspended. Events are stored and wait. You can only erase data and take access away.
        </Notice>
      )}
      <ShorteningNotice account={account} />
      {account.over_quota && (
        <Notice tone="warn">This month’s events are past the plan’s quota. They are still delivered.</Notice>
      )}
    </>
  );
}
