import { useMutation } from "@tanstack/react-query";
import { client, dataOf } from "@/api/client";
import { ApiError, explain } from "@/api/error";
import type { Schemas } from "@/api/types";
import { counted } from "@/lib/format";
import { Badge } from "@/ui/Badge";
import { Entries } from "@/ui/Entries";
import { CodeInput } from "@/ui/fields";
import { Notice } from "@/ui/states";
import { Table } from "@/ui/Table";

const EVENTS_TRIED = 10;

async function tryFilter(form: HTMLFormElement) {
  const filter = new Entries(new FormData(form)).json<Schemas["Filter"]>("filter");
  if (!filter) throw ApiError.invalid("filter", "must not be empty");
  return (await dataOf(client.POST("/v1/filters/try", { body: { filter, limit: EVENTS_TRIED } }))).data;
}

export function FilterField({ initial }: { initial?: Schemas["Filter"] | null }) {
  const { mutate, data: verdicts, error } = useMutation({ mutationFn: tryFilter });
  return (
    <>
      <CodeInput
        name="filter"
        label="Filter"
        initial={initial && JSON.stringify(initial, null, 2)}
        placeholder='{"pointer": "/livemode", "equals": true}'
        hint="A pointer or header with equals, in, prefix, exists, gt, gte, lt or lte. Combine them with and, or, not."
      />
      <div className="row">
        <button type="button" onClick={({ currentTarget: { form } }) => form && mutate(form)}>
          Try on recent events
        </button>
        <span role="status">
          {verdicts &&
            `${verdicts.filter(({ passes }) => passes).length} of ${counted(verdicts.length, "event")} would pass`}
        </span>
      </div>
      {error && <Notice tone="bad">{explain(error)}</Notice>}
      <Table
        rows={verdicts ?? []}
        empty={null}
        columns={{
          Event: ({ type }) => type ?? "Untyped event",
          Id: ({ event_id }) => <code className="muted clipped">{event_id}</code>,
          Result: ({ passes }) => <Badge state={passes ? "passes" : "left_out"} />,
        }}
      />
    </>
  );
}
