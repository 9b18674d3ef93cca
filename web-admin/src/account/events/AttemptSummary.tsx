import type { Attempt } from "@/api/types";
import { plainly } from "@/api/wording";
import { count, inWords } from "@/lib/format";
import { Facts } from "@/ui/Page";
import { Time } from "@/ui/Time";

/** A pull, an AMQP broker and Redis take an event without giving a status. */
function outcome({ error, response_status }: Attempt) {
  if (!response_status) return inWords(error ?? "delivered");
  return error ? `${inWords(error)} (HTTP ${response_status})` : `HTTP ${response_status}`;
}

export function AttemptSummary({ attempt }: { attempt: Attempt }) {
  const { error_detail, response_body } = attempt;
  return (
    <>
      <div className="row spread">
        <span>
          <strong>{outcome(attempt)}</strong>{" "}
          <small>
            {attempt.trigger === "replay" ? "Replay" : "Attempt"} {attempt.number} · {count(attempt.duration_ms)} ms
          </small>
        </span>
        <small>
          <Time at={attempt.started_at} />
        </small>
      </div>
      {error_detail && <p className="muted">{plainly(error_detail)}</p>}
      {response_body && (
        <pre className="well" tabIndex={0}>
          {response_body}
        </pre>
      )}
      {attempt.url && <Exchange attempt={attempt} />}
    </>
  );
}

function Exchange({ attempt: { method, url, request_headers, response_headers, body_sha256 } }: { attempt: Attempt }) {
  const lines = (headers?: Record<string, string> | null) =>
    headers && (
      <pre className="well" tabIndex={0}>
        {Object.entries(headers)
          .map((header) => header.join(": "))
          .join("\n")}
      </pre>
    );
  return (
    <details>
      <summary>Request and reply</summary>
      <Facts
        facts={{
          "Sent to": <code>{[method, url].join(" ").trim()}</code>,
          "Request’s headers": lines(request_headers),
          "Request’s body": body_sha256 ? (
            <>
              Changed by the script. Its SHA-256 is <code>{body_sha256}</code>
            </>
          ) : (
            "The event’s own"
          ),
          "Reply’s headers": lines(response_headers),
        }}
      />
    </details>
  );
}
