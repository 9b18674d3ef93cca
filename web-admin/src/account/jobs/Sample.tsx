import { Link } from "wouter";
import { api, byId } from "@/api/client";
import type { Job, WebhookEvent } from "@/api/types";
import { count } from "@/lib/format";
import { Time } from "@/ui/Time";
import { useBodyPreview } from "../events/useBodyPreview";
import { excerpt, type Search } from "./excerpt";

/** The first events that a job matched. With a `search`, each shows its match in context. */
export function Sample({ job: { sample, matched }, search }: { job: Job; search?: Search }) {
  if (sample.length === 0) return null;
  return (
    <>
      {matched > sample.length && (
        <p className="muted">
          The first {count(sample.length)} of {count(matched)}:
        </p>
      )}
      <ul className="excerpts" aria-label="Sample">
        {sample.map((id) => (
          <li key={id}>
            <SampleEvent id={id} search={search} />
          </li>
        ))}
      </ul>
    </>
  );
}

function SampleEvent({ id, search }: { id: string; search?: Search }) {
  const { data: event, isError } = api.useQuery("get", "/v1/events/{id}", byId(id), { staleTime: "static", gcTime: 0 });
  if (!event) return <span className="muted">{isError ? "An event that could not be read, or is gone" : "…"}</span>;
  return (
    <>
      <div className="row spread">
        <Link href={`/events/${id}`}>{event.type ?? "Untyped event"}</Link>
        <small>
          <Time at={event.received_at} />
        </small>
      </div>
      {search && !event.erased_at && <Match event={event} search={search} />}
    </>
  );
}

function Match({ event, search }: { event: WebhookEvent; search: Search }) {
  const body = useBodyPreview(event);
  if (body.isPending) return null;
  const headers = Object.entries(event.headers).map((header) => header.join(": "));
  const found = [body.data?.text, event.path, ...headers].map((part) => excerpt(part ?? "", search)).find(Boolean);
  if (!found) return <small>It matches in a part that is not shown here, or in an encoded form.</small>;
  return (
    <code className="well">
      {found.before}
      <mark>{found.match}</mark>
      {found.after}
    </code>
  );
}
