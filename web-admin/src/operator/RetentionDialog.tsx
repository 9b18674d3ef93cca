import type { ReactNode } from "react";
import type { Schemas } from "@/api/types";
import { count, counted } from "@/lib/format";
import { describeShortening, type Windows } from "@/reports/retention";
import { FormDialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Notice } from "@/ui/states";
import { Time } from "@/ui/Time";

interface Props {
  opener: string;
  title: string;
  present: Windows;
  /** The windows that the form asks for. */
  proposed: (entries: Entries) => Windows | Promise<Windows>;
  /** What an event retention would remove. */
  preview: (event_retention: string) => Promise<Schemas["RetentionPreview"]>;
  save: (entries: Entries) => Promise<unknown>;
  done: string;
  children: ReactNode;
}

/** Saves at once, unless a window gets shorter. Then it first says which, from when, and how many events go. */
export function RetentionDialog({ present, proposed, preview, save, ...dialog }: Props) {
  async function saveOrAsk(entries: Entries) {
    const windows = await proposed(entries);
    const change = describeShortening(present, windows);
    if (change) return { change, entries, loss: await preview(windows.event_retention) };
    await save(entries);
    return null;
  }
  return (
    <FormDialog
      {...dialog}
      submitLabel="Save"
      submit={saveOrAsk}
      next={(question) =>
        question && (
          <Step danger submitLabel="Shorten retention" submit={() => save(question.entries)} done={dialog.done}>
            <Loss {...question} />
          </Step>
        )
      }
    />
  );
}

function Loss({ change, loss }: { change: string; loss: Schemas["RetentionPreview"] }) {
  return (
    <>
      <p>
        This shortens {change} on <Time at={loss.takes_effect_at} />. Until then it can be undone.
      </p>
      {loss.events === 0 ? (
        <p>None of today’s events would be too old by then.</p>
      ) : (
        <Notice tone="warn">
          This deletes <strong>{counted(loss.events, "event")}</strong> in {counted(loss.accounts, "account")}.
        </Notice>
      )}
      {loss.held_events > 0 && <p>A legal hold keeps {count(loss.held_events)} of them until it is lifted.</p>}
    </>
  );
}
