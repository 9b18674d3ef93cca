import { client } from "@/api/client";
import { type Selection, STATUSES } from "@/api/types";
import { ERASURE_WARNING, PartialWordsField, quoted, readReplay, ReplayFields, upTo } from "@/jobs/fields";
import type { Entries } from "@/ui/Entries";
import { CodeInput, Input, Select } from "@/ui/fields";
import { GroupAction } from "./GroupAction";

/** The form has only some of these, and the others read as empty. */
function readSelection(entries: Entries): Selection {
  const texts = entries.lines("texts");
  return {
    type: entries.optional("type"),
    texts: texts.length > 0 ? texts : undefined,
    delivery_status: STATUSES.find((status) => status === entries.text("delivery_status")),
    response_status: entries.optional("response_status"),
    since: entries.moment("since"),
    until: entries.moment("until"),
    attempted_since: entries.moment("attempted_since"),
    attempted_until: entries.moment("attempted_until"),
  };
}

function ArrivalFields() {
  return (
    <>
      <Input name="since" label="Arrived from" type="datetime-local" />
      <Input name="until" label="Arrived to" type="datetime-local" />
      <Input name="type" label="Type" placeholder="Any" />
    </>
  );
}

export function ReplayAcross() {
  return (
    <GroupAction
      verb="Replay"
      title="Replay across accounts"
      start={(common, entries, countedAt) =>
        client.POST("/v1/admin/replays", {
          body: { ...common, ...readReplay(entries), select: upTo(countedAt, readSelection(entries)) },
        })
      }
    >
      <div className="pair">
        <Input name="attempted_since" label="Attempted from" type="datetime-local" />
        <Input name="attempted_until" label="Attempted to" type="datetime-local" />
        <Select name="delivery_status" label="Delivery status" none="Any" options={STATUSES} />
        <Input name="response_status" label="Reply’s status" placeholder="Any, or such as 500 or 5xx" />
        <ArrivalFields />
      </div>
      <ReplayFields />
    </GroupAction>
  );
}

export function RetryAcross() {
  return (
    <GroupAction verb="Retry" title="Retry backlogs now" start={(body) => client.POST("/v1/admin/retries", { body })}>
      <p>Every pending delivery of the chosen accounts becomes due at once, and spends none of its retries.</p>
    </GroupAction>
  );
}

export function EraseAcross() {
  return (
    <GroupAction
      verb="Erase"
      title="Erase across accounts"
      warning={ERASURE_WARNING}
      search={(entries) => quoted(entries.lines("texts"))}
      start={(common, entries, countedAt) =>
        client.POST("/v1/admin/erasures", {
          body: {
            ...common,
            partial_words: entries.checked("partial_words"),
            select: upTo(countedAt, readSelection(entries)),
          },
        })
      }
    >
      <CodeInput
        name="texts"
        label="Texts"
        hint="One on each line. An event with any of them, as a whole word, is erased."
      />
      <PartialWordsField />
      <div className="pair">
        <ArrivalFields />
      </div>
    </GroupAction>
  );
}
