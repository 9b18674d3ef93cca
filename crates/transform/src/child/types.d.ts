// The types that `realm.js` and `runner.js` share. `engine.rs` and `event.rs` are their other side.

interface RunState {
  now: number;
  seed: [number, number, number, number];
  /** Null if nobody will read them. */
  logs: string[] | null;
}

interface Realm {
  begin(state: RunState): void;
  /** Gives the logs, or null if the run has left something that cannot be removed. */
  end(this: void): string[] | null;
}

interface KnownEvent {
  id: string;
  type: string | null;
  provider: string;
  received_at: string;
  path: string;
  query: Record<string, string | string[]>;
  headers: Record<string, string>;
}

interface Head extends Omit<RunState, "logs"> {
  event: KnownEvent;
}

interface Arrived extends KnownEvent {
  text: string;
}

interface ScriptEvent extends Arrived {
  body: unknown;
}

type Returned = { fields: string; body: string | undefined } | { fault: string };

type Transform = (event: ScriptEvent, env: Record<string, string>) => unknown;

interface Runner {
  run(script: () => Transform, env: string, head: string, text: string, parseBody: () => unknown, keepsLogs: boolean): Promise<Returned | null>;
  finish: Realm["end"];
}

// QuickJS has these, and TypeScript's library does not yet.
interface JSON {
  rawJSON(text: string): unknown;
}

interface IteratorConstructor {
  concat(): unknown;
}
