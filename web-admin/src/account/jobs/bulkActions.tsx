import { byId, client } from "@/api/client";
import type { Selection } from "@/api/types";
import { ERASURE_WARNING, PartialWordsField, readReplay, ReplayFields, textsOf, upTo } from "@/jobs/fields";
import { selectionFacts } from "@/jobs/selection";
import { count } from "@/lib/format";
import type { Entries } from "@/ui/Entries";
import { Select } from "@/ui/fields";
import { Facts } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { useDestinations } from "../names";
import { CountedAction } from "./CountedAction";

interface Props {
  select: Selection;
}

function Scope({ select: { event_ids, ...filters } }: Props) {
  const ticked = event_ids && (event_ids.length === 1 ? "one event" : `the ${count(event_ids.length)} selected events`);
  const facts = selectionFacts(filters);
  const isFiltered = Object.keys(facts).length > 0;
  return (
    <>
      <p>
        This applies to {ticked ?? (isFiltered ? "every event that these filters match" : "every event")}. Nothing
        changes until you have seen the count.
      </p>
      {isFiltered && <Facts facts={facts} />}
    </>
  );
}

function DestinationChoice() {
  return (
    <Loaded query={useDestinations()}>
      {(options) => <Select name="destination_id" label="Destination" none="All that apply" options={options} />}
    </Loaded>
  );
}

const readDestination = (entries: Entries) => ({ destination_id: entries.optional("destination_id") });

export function Replay({ select }: Props) {
  return (
    <CountedAction
      verb="Replay"
      title="Replay events"
      start={(job, entries, countedAt) =>
        client.POST("/v1/replays", {
          body: { ...job, select: upTo(countedAt, select), ...readDestination(entries), ...readReplay(entries) },
        })
      }
    >
      <Scope select={select} />
      <DestinationChoice />
      <ReplayFields />
    </CountedAction>
  );
}

export function RetryBacklog({ destination }: { destination: string }) {
  return (
    <CountedAction
      verb="Retry"
      opener="Retry now"
      title="Retry the backlog now"
      start={(body) => client.POST("/v1/destinations/{id}/retry", { ...byId(destination), body })}
    >
      <p>Every pending delivery becomes due at once, and spends none of its retries. You see the count first.</p>
    </CountedAction>
  );
}

export function CancelDeliveries({ select }: Props) {
  return (
    <CountedAction
      verb="Stop delivering"
      title="Cancel pending deliveries"
      warning="They are not sent unless you retry or replay them."
      start={(job, entries, countedAt) =>
        client.POST("/v1/cancellations", {
          body: { ...job, select: upTo(countedAt, select), ...readDestination(entries) },
        })
      }
    >
      <Scope select={select} />
      <DestinationChoice />
    </CountedAction>
  );
}

export function Erase({ select }: Props) {
  const texts = textsOf(select);
  const search = (entries: Entries) => ({ texts, matchesPartsOfWords: entries.checked("partial_words") });
  return (
    <CountedAction
      verb="Erase"
      title="Erase events"
      warning={ERASURE_WARNING}
      search={texts.length > 0 ? search : undefined}
      start={(job, entries, countedAt) =>
        client.POST("/v1/erasures", {
          body: { ...job, select: upTo(countedAt, select), partial_words: entries.checked("partial_words") },
        })
      }
    >
      <Scope select={select} />
      {texts.length > 0 && (
        <>
          <p>Text is also looked for in URLs, headers, replies, rejections and duplicates, as a whole word.</p>
          <PartialWordsField />
        </>
      )}
    </CountedAction>
  );
}
