import type { Schemas, Selection } from "@/api/types";
import { count, counted, inWords } from "@/lib/format";
import { Name } from "@/reports/Name";
import { Time } from "@/ui/Time";
import { quoted, textsOf } from "./fields";

/** The OpenAPI document says only that a job's selection is an object. */
type Recorded = Selection &
  Partial<Pick<Schemas["NewReplay"], "destination_id" | "new_id" | "rate">> & {
    event_count?: number;
    texts_not_kept?: number;
    partial_words?: boolean;
  };

/** What a job selected, as facts. `account` is needed only outside the account's own area. */
export function selectionFacts(selection: Recorded | null | undefined, account?: string | null) {
  if (!selection) return {};
  const { event_count, texts_not_kept, rate, delivery_status, delivery_reason } = selection;
  const time = (at?: string | null) => at && <Time at={at} />;
  const name = (id?: string | null) => id && <Name id={id} account={account} />;
  const code = (text?: string | null) => text && <code>{text}</code>;
  const facts = {
    Ticked: event_count && counted(event_count, "event"),
    Endpoint: name(selection.endpoint_id),
    Destination: name(selection.destination_id),
    Type: selection.type,
    "Provider’s id": code(selection.provider_event_id),
    "Webhook id": code(selection.webhook_id),
    Text: texts_not_kept ? `${counted(texts_not_kept, "text")}, not kept` : quoted(textsOf(selection)),
    "Parts of words": selection.partial_words && "Also match",
    Deliveries: selection.unrouted ? "None" : delivery_status && inWords(delivery_status),
    "Why they ended": delivery_reason && inWords(delivery_reason),
    "Sent by": selection.job_id && "An earlier job",
    "Arrived from": time(selection.since),
    "Arrived before": time(selection.until),
    "Attempted from": time(selection.attempted_since),
    "Attempted before": time(selection.attempted_until),
    "Reply’s status": selection.response_status,
    "Sent with": selection.new_id && "A new webhook-id",
    Rate: rate && `${count(rate)} a second`,
  };
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value));
}
