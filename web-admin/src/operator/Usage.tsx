import { api, client, dataOf, withQuery } from "@/api/client";
import { ApiError } from "@/api/error";
import { saveAs } from "@/lib/download";
import { bytes, duration, milliseconds } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { rowsOf } from "@/reports/usage";
import { ActionButton } from "@/ui/ActionButton";
import { FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input, Options } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Table } from "@/ui/Table";
import { AccountLink } from "./AccountLink";

/** The API's `until` is the first moment that is left out. */
const endOf = (day: string) => new Date(Date.parse(day) + milliseconds("1d")).toISOString();

async function downloadDays(entries: Entries) {
  const [firstDay, lastDay] = [entries.optional("since"), entries.optional("until")];
  if (firstDay && lastDay && lastDay < firstDay) throw ApiError.invalid("until", "must not be before the first day");
  const query = withQuery({
    format: "csv",
    since: firstDay ?? undefined,
    until: lastDay ? endOf(lastDay) : undefined,
  });
  saveAs("usage.csv", await dataOf(client.GET("/v1/admin/usage", { ...query, parseAs: "blob" })));
}

function DownloadDays() {
  return (
    <FormDialog
      opener="Download by day"
      title="Download usage by day"
      done="The usage is downloaded."
      submitLabel="Download CSV"
      submit={downloadDays}
    >
      <p>A row for each account and day, in UTC. With no dates, it covers the last 31 days.</p>
      <div className="pair">
        <Input name="since" label="First day" type="date" />
        <Input name="until" label="Last day" type="date" />
      </div>
    </FormDialog>
  );
}

export function Usage() {
  const [{ month = new Date().toISOString().slice(0, 7) }, change] = useFilters(["month"]);
  const usage = api.useQuery("get", "/v1/admin/usage", withQuery({ month }));
  const download = async () =>
    saveAs(
      `usage-${month}.csv`,
      await dataOf(client.GET("/v1/admin/usage", { ...withQuery({ month, format: "csv" }), parseAs: "blob" })),
    );
  const actions = (
    <>
      <DownloadDays />
      <ActionButton action={download}>Download the month</ActionButton>
    </>
  );
  return (
    <Page
      title="Usage"
      about="A row for each account and each plan that it was on. Months are in UTC."
      actions={actions}
    >
      <div className="filters">
        <MonthFilter value={month} onChange={(month) => change({ month })} />
      </div>
      <Card>
        <Loaded query={usage}>
          {(answer) => (
            <Table
              rows={rowsOf(answer)}
              empty={<Empty title="No usage in this month" />}
              columns={{
                Account: { draw: (row) => <AccountLink {...row} />, sortBy: (row) => row.account_name.toLowerCase() },
                "External id": (row) => row.external_id,
                Plan: { text: (row) => row.plan ?? "" },
                "On it for": { figure: (row) => row.seconds_on_plan ?? 0, format: duration },
                Events: { figure: (row) => row.events },
                "First deliveries": { figure: (row) => row.first_deliveries },
                Replays: { figure: (row) => row.replays },
                Received: { figure: (row) => row.bytes, format: bytes },
              }}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

const MONTHS_OFFERED = 24;

/** A select, because not every browser has an input for months. */
function MonthFilter({ value, onChange }: { value: string; onChange: (month: string) => void }) {
  const now = new Date();
  const recent = Array.from({ length: MONTHS_OFFERED }, (_, back) =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back)).toISOString().slice(0, 7),
  );
  return (
    <select aria-label="Month" value={value} onChange={({ target }) => onChange(target.value)}>
      <Options options={[...new Set([...recent, value])]} />
    </select>
  );
}
