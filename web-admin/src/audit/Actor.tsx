import { inWords } from "@/lib/format";
import { Badge } from "@/ui/Badge";
import { Clipped } from "@/ui/Clipped";
import type { Entry } from "./entries";

/** A key's name could pass for a person's, so keys are marked, as operators are. */
export function Actor({ entry: { actor } }: { entry: Entry }) {
  if (!actor.name) return inWords(actor.kind);
  return (
    <>
      <Clipped text={actor.name} />{" "}
      {(actor.kind === "operator" || actor.kind === "api_key") && <Badge state={actor.kind} />}
    </>
  );
}
