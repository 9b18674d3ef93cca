import { inWords } from "@/lib/format";

type Tone = "good" | "warn" | "bad" | "plain";

const TONES: Record<string, Tone> = {
  active: "good",
  delivered: "good",
  done: "good",
  healthy: "good",
  passes: "good",
  ready: "good",
  resolved: "good",
  sent: "good",
  up_to_date: "good",
  behind: "warn",
  failing: "warn",
  incomplete: "warn",
  legal_hold: "warn",
  locked: "warn",
  needs_secret: "warn",
  no_endpoints: "warn",
  not_saved: "warn",
  pending: "warn",
  running: "warn",
  sending: "warn",
  suspended: "warn",
  deleted: "bad",
  down: "bad",
  expired: "bad",
  failed: "bad",
  open: "bad",
};

const NAMES: Record<string, string> = { api_key: "API key" };

export const toneOf = (state: string) => TONES[state] ?? "plain";

export function Badge({ state }: { state: string }) {
  return <span className={`badge ${toneOf(state)}`}>{NAMES[state] ?? inWords(state)}</span>;
}
