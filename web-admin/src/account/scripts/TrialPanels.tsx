import type { ReactNode } from "react";
import { Link } from "wouter";
import { explain } from "@/api/error";
import type { DestinationKind, WebhookEvent } from "@/api/types";
import { Badge } from "@/ui/Badge";
import { Options } from "@/ui/fields";
import { Card, Facts } from "@/ui/Page";
import { Empty, Loaded, Loading, Notice } from "@/ui/states";
import { useTimeFormat } from "@/ui/Time";
import { BodyText } from "../events/BodyText";
import { useBodyPreview } from "../events/useBodyPreview";
import { useEndpoints } from "../names";
import { refusalOf } from "./requests";
import type { SampleEvent } from "./useSampleEvent";
import type { TrialState } from "./useTrial";

interface Props {
  kind: DestinationKind;
  sample: SampleEvent;
  trial: TrialState;
}

/** An event beside what the script makes of it. */
export function TrialPanels({ kind, sample, trial }: Props) {
  if (!sample.id)
    return (
      <Card>
        <Loaded query={sample.recent}>{(events) => (events.length === 0 ? <NoEvents /> : <Loading />)}</Loaded>
      </Card>
    );
  const logs = trial.result?.logs ?? [];
  const staleness = trial.isCurrent ? undefined : "stale";
  return (
    <div className="columns trial">
      <Card title="Input" actions={<EventChoice sample={sample} />}>
        <Loaded query={sample.chosen}>
          {(event) => (event.erased_at ? <Empty title="The body has been erased" /> : <Input event={event} />)}
        </Loaded>
      </Card>
      <div className="stack">
        <Card title="Output" actions={<span role="status">{!trial.isCurrent && <Badge state="running" />}</span>}>
          <div className={staleness} aria-busy={!trial.isCurrent}>
            <Output kind={kind} trial={trial} />
          </div>
        </Card>
        <Card title="Logs">
          <div className={staleness} aria-busy={!trial.isCurrent}>
            {logs.length > 0 ? (
              <pre className="padded" tabIndex={0}>
                {logs.join("\n")}
              </pre>
            ) : (
              <p className="padded muted">
                What the script gives to <code>console.log</code> shows here.
              </p>
            )}
          </div>
        </Card>
      </div>
    </div>
  );
}

function NoEvents() {
  return (
    <Empty title="No event to try it on">
      Send one to an <Link href="/endpoints">endpoint</Link> to see what the script makes of it. You can save the script
      now, which checks only that it compiles.
    </Empty>
  );
}

function EventChoice({ sample: { id, chosen, recent, choose } }: { sample: SampleEvent }) {
  const format = useTimeFormat({
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
  });
  const endpoints = useEndpoints().data;
  const describe = ({ type, received_at, endpoint_id }: WebhookEvent) =>
    [type ?? "Untyped event", format(received_at), endpoints?.find(({ id }) => id === endpoint_id)?.name]
      .filter(Boolean)
      .join(" · ");
  const options = (recent.data ?? []).map((event) => ({ id: event.id, name: describe(event) }));
  // A link can name an older event, or one that is gone.
  if (!options.some((option) => option.id === id))
    options.unshift({ id, name: chosen.data ? describe(chosen.data) : "The event in the link" });
  return (
    <select aria-label="Event" value={id} onChange={({ target }) => choose(target.value)}>
      <Options options={options} />
    </select>
  );
}

function Input({ event }: { event: WebhookEvent }) {
  const facts = {
    Type: <Link href={`/events/${event.id}`}>{event.type ?? "Untyped event"}</Link>,
    Path: event.path || null,
  };
  return (
    <Message facts={facts} headers={event.headers}>
      <Loaded query={useBodyPreview(event)}>{(body) => <BodyText preview={body} headers={event.headers} />}</Loaded>
    </Message>
  );
}

function Output({ kind, trial: { result, error, retry } }: Omit<Props, "sample">) {
  if (refusalOf("script", error) || result?.error)
    return <Empty title="The script failed">Nothing would be sent. The error is under the editor.</Empty>;
  if (error)
    return (
      <div className="padded">
        <Notice tone="bad" action={<button onClick={retry}>Try again</button>}>
          {explain(error)}
        </Notice>
      </div>
    );
  if (!result) return <Loading />;
  if (result.skipped) return <Empty title="Skipped">The script returned null, so nothing would be sent.</Empty>;
  const { method, path, query, headers, body } = result;
  // The other kinds have no request line for a script to change.
  const facts = kind === "http" ? { Method: method, "Added path": path, "Added query": query } : undefined;
  return (
    <Message facts={facts} headers={headers}>
      <BodyText preview={body} headers={headers} />
    </Message>
  );
}

interface MessageProps {
  facts?: Record<string, ReactNode>;
  headers: Record<string, string>;
  /** The body. */
  children: ReactNode;
}

function Message({ facts, headers, children }: MessageProps) {
  return (
    <div className="message">
      {facts && <Facts facts={facts} />}
      <div>{children}</div>
      {Object.keys(headers).length > 0 && (
        <div className="verbatim">
          <Facts facts={headers} />
        </div>
      )}
    </div>
  );
}
