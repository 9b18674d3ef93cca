import type { Attempt } from "@/api/types";
import { count, inWords } from "@/lib/format";
import { Time } from "@/ui/Time";

export function AttemptSummary({ attempt }: { attempt: Attempt }) {
  const { error, error_detail, response_status, response_body } = attempt;
  return (
    <>
      <div className="row spread">
        <span>
          <strong>{response_status ? `HTTP ${response_status}` : inWords(error ?? "acknowledged")}</strong>{" "}
          <small>
            {attempt.trigger === "replay" ? "Replay" : "Attempt"} {attempt.number} · {count(attempt.duration_ms)} ms
          </small>
        </span>
        <small>
          <Time at={attempt.started_at} />
        </small>
      </div>
      {error_detail && <p className="muted">{error_detail}</p>}
      {response_body && (
        <pre className="well" tabIndex={0}>
          {response_body}
        </pre>
      )}
    </>
  );
}
