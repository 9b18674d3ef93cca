import type { Endpoint, Provider } from "@/api/types";
import { withLabels } from "@/api/wording";
import { Copyable } from "@/ui/Copyable";
import { WithCode } from "@/ui/WithCode";

/** For use inside a sentence, where a generic preset's title does not fit. */
export const senderName = ({ group, title }: Provider) => (group === "generic" ? "your sender" : title);

export function SetupSteps({ endpoint, provider }: { endpoint: Endpoint; provider: Provider }) {
  return (
    <>
      {endpoint.url && (
        <div className="well">
          <Copyable name="URL" text={endpoint.url} />
        </div>
      )}
      <ol className="instructions">
        {provider.setup_steps.map((step) => (
          <li key={step}>
            <WithCode text={withLabels(step)} />
          </li>
        ))}
      </ol>
      {provider.notes.map((note) => (
        <small key={note}>
          <WithCode text={withLabels(note)} />
        </small>
      ))}
    </>
  );
}
