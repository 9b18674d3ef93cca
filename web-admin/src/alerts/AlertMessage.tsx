import type { Schemas } from "@/api/types";
import { plainly } from "@/api/wording";
import { Copyable } from "@/ui/Copyable";

export function AlertMessage({ alert: { message, command } }: { alert: Schemas["Alert"] }) {
  return (
    <div className="prose">
      <p>{plainly(message)}</p>
      {command && (
        <details>
          <summary className="muted">From the command line</summary>
          <Copyable name="command" text={command} />
        </details>
      )}
    </div>
  );
}
