import type { ReactNode } from "react";
import type { Account, Schemas } from "@/api/types";
import { fieldLabel } from "@/api/wording";
import { bytes, count, sum } from "@/lib/format";
import { Badge } from "@/ui/Badge";
import { Card, Facts } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { Table } from "@/ui/Table";
import { describeLimit, LIMIT_NAMES } from "./limits";

/** The API answers with text when it is asked for CSV. */
type Days = Schemas["Page_DayOfUsage"] | string;

export const rowsOf = (days: Days) => (typeof days === "string" ? [] : days.data);

export function PlanCard({ account, actions }: { account: Account; actions?: ReactNode }) {
  const limits = LIMIT_NAMES.map(
    (name) =>
      [
        fieldLabel(name),
        <>
          {describeLimit(account.limits, name)} {name in account.overrides && <Badge state="override" />}
        </>,
      ] as const,
  );
  return (
    <Card title={`Plan: ${account.plan}`} actions={actions}>
      <Facts facts={Object.fromEntries(limits)} />
    </Card>
  );
}

export function QuotaCard({ account, days }: { account: Account; days: Days }) {
  const month = rowsOf(days).filter(({ day }) => day.startsWith(new Date().toISOString().slice(0, 7)));
  const total = (name: keyof Schemas["Usage"]) => sum(month, (day) => day[name]);
  const quota = account.limits.monthly_events;
  return (
    <Card title="This month">
      <Facts
        facts={{
          Events: quota ? (
            <>
              {count(total("events"))} of {count(quota)}
              <progress aria-label="Quota used" value={total("events")} max={quota} />
            </>
          ) : (
            count(total("events"))
          ),
          Duplicates: count(total("duplicates")),
          Rejections: count(total("rejections")),
          "First deliveries": count(total("first_deliveries")),
          Replays: count(total("replays")),
          Attempts: count(total("attempts")),
          Received: bytes(total("bytes")),
        }}
      />
    </Card>
  );
}

export function UsageByDay({ days }: { days: Days }) {
  return (
    <Card title="By day, in UTC">
      <Table
        rows={rowsOf(days)}
        empty={<Empty title="No traffic in the last 31 days" />}
        columns={{
          Day: { text: (usage) => usage.day },
          Events: { figure: (usage) => usage.events },
          Duplicates: { figure: (usage) => usage.duplicates },
          Rejections: { figure: (usage) => usage.rejections },
          "First deliveries": { figure: (usage) => usage.first_deliveries },
          Replays: { figure: (usage) => usage.replays },
          Attempts: { figure: (usage) => usage.attempts },
          Received: { figure: (usage) => usage.bytes, format: bytes },
        }}
      />
    </Card>
  );
}
