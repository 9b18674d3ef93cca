import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { explain } from "@/api/error";
import type { Destination } from "@/api/types";
import { plainly } from "@/api/wording";
import { Badge } from "@/ui/Badge";
import { Confirm } from "@/ui/Dialog";
import { Card, Page } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/states";
import { toast } from "@/ui/Toast";
import { WithCode } from "@/ui/WithCode";
import { destinationKey, useDestination } from "../destinations/useDestination";
import { CodeEditor } from "./CodeEditor";
import { type Draft, type EditDraft, useDraft } from "./drafts";
import { envToSave, envToTry, storedVariables, type Variable } from "./env";
import { EnvFields } from "./EnvFields";
import { refusalOf, removeScript, saveScript } from "./requests";
import { ScriptHelp } from "./ScriptHelp";
import { Starters } from "./Starters";
import { TrialPanels } from "./TrialPanels";
import { useSampleEvent } from "./useSampleEvent";
import { type TrialState, useTrial } from "./useTrial";

const BLANK_SCRIPT = `function transform(event, env) {
  // Return the parts to change, such as { body }, or null to skip.
  return {};
}
`;

interface Props {
  destination: Destination;
  draft: Draft;
  edit: EditDraft;
}

export function ScriptPage({ id }: { id: string }) {
  // One component reads both, so that a save empties the draft and shows the saved script in the same render.
  const query = useDestination(id);
  const [draft, edit] = useDraft(id);
  return <Loaded query={query}>{(destination) => <Editor {...{ destination, draft, edit }} />}</Loaded>;
}

function Editor(props: Props) {
  const { destination, draft, edit } = props;
  const { id, name, kind, transform } = destination;
  const [saved, storedNames] = [transform?.script ?? BLANK_SCRIPT, transform?.env_names ?? []];
  const [script, variables] = [draft.script?.text ?? saved, draft.variables ?? storedVariables(storedNames)];
  const isEdited = Boolean(draft.script ?? draft.variables);

  const sample = useSampleEvent(destination);
  const trial = useTrial(sample.id ? { script, env: envToTry(variables), event_id: sample.id } : undefined);
  const save = useSave(props);
  // A refusal is about what was sent, so the next edit takes it away.
  const isAsSent = save.variables?.script === draft.script && save.variables?.variables === draft.variables;
  const saveError = isAsSent ? save.error : null;
  const fault = faultOf(saveError, trial);
  const envError = refusalOf("env", saveError)?.message;

  const setScript = (text: string) =>
    edit((old) => ({ ...old, script: text === saved ? undefined : { text, base: old.script?.base ?? saved } }));
  function setVariables(next: Variable[]) {
    const isAsStored = JSON.stringify(next) === JSON.stringify(storedVariables(storedNames));
    edit((old) => ({ ...old, variables: isAsStored ? undefined : next }));
  }

  return (
    <Page
      title="Script"
      badge={(isEdited || !transform) && <Badge state="not_saved" />}
      about="It reshapes or skips each event before it is sent."
      parent={{ name, href: `/destinations/${id}` }}
      actions={
        <>
          {transform && <Remove {...props} />}
          {isEdited && (
            <Confirm
              opener="Discard"
              title="Discard your edits?"
              done="Your edits are discarded."
              submit={() => Promise.resolve(edit(() => ({})))}
            >
              The script and its secrets go back to what is saved.
            </Confirm>
          )}
          <button className="primary" aria-busy={save.isPending} onClick={() => save.isPending || save.mutate(draft)}>
            Save
          </button>
        </>
      }
    >
      {saveError && !envError && !refusalOf("script", saveError) && <Notice tone="bad">{explain(saveError)}</Notice>}
      {draft.script && draft.script.base !== saved && (
        <Notice tone="warn">Someone has changed the script since you began. Saving replaces their version.</Notice>
      )}
      <div className="workbench">
        <Card title="JavaScript" actions={<Starters onChoose={setScript} />}>
          <CodeEditor label="Script" value={script} onChange={setScript} errorLine={fault?.line ?? undefined} />
          {fault && (
            <Notice tone="bad">
              <WithCode text={fault.message} />
            </Notice>
          )}
        </Card>
        <div className="stack">
          <ScriptHelp />
          <Card title="Secrets">
            <div className="padded">
              <EnvFields
                {...{ variables, storedNames }}
                onChange={setVariables}
                error={envError && plainly(envError)}
                hint="The script reads them as env.NAME. Saved values are never shown, so a try here gets <NAME> until you type one."
              />
            </div>
          </Card>
        </div>
      </div>
      <TrialPanels {...{ kind, sample, trial }} />
    </Page>
  );
}

/** What is wrong with the script as it stands in the editor. */
function faultOf(saveError: unknown, { isCurrent, result, error }: TrialState) {
  const refusal = refusalOf("script", saveError) ?? (isCurrent ? refusalOf("script", error) : undefined);
  if (refusal) return { message: `The script ${refusal.message}`, line: refusal.line };
  return isCurrent && result?.error ? { message: result.error, line: result.error_line } : undefined;
}

function useSave({ destination: { id, transform }, edit }: Props) {
  const cache = useQueryClient();
  return useMutation({
    async mutationFn({ script, variables }: Draft) {
      const env = variables && envToSave(variables, transform?.env_names ?? []);
      return await saveScript(id, script?.text ?? (transform ? undefined : BLANK_SCRIPT), env);
    },
    onSuccess({ transform }, sent) {
      cache.setQueryData<Destination>(destinationKey(id), (old) => old && { ...old, transform });
      // What was typed while the request was under way is still unsaved.
      edit(({ script, variables }) => ({
        script: script && script !== sent.script ? { ...script, base: transform?.script ?? "" } : undefined,
        variables: variables === sent.variables ? undefined : variables,
      }));
      toast("The script is saved.");
    },
    onError: () => toast("The script was not saved."),
  });
}

function Remove({ destination: { id }, edit }: Props) {
  const [, navigate] = useLocation();
  async function remove() {
    await removeScript(id);
    edit(() => ({}));
    navigate(`/destinations/${id}`);
  }
  return (
    <Confirm opener="Remove" title="Remove the script?" submit={remove} done="The script is removed.">
      Its secrets go with it. Events, including any that wait, are then sent as they arrived.
    </Confirm>
  );
}
