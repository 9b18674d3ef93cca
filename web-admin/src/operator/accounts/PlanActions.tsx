import { client, dataOf } from "@/api/client";
import type { OperatedAccount } from "@/api/types";
import { shortened } from "@/reports/retention";
import { ActionButton } from "@/ui/ActionButton";
import { LimitFields, readLimits, windowsOver } from "../LimitFields";
import { PlanField } from "../PlanField";
import { RetentionDialog } from "../RetentionDialog";
import { change } from "./change";

const getPlan = (name: string) => dataOf(client.GET("/v1/admin/plans/{name}", { params: { path: { name } } }));

export function PlanActions({ account }: { account: OperatedAccount }) {
  const { id, limits, overrides, plan } = account;
  const preview = (event_retention: string) =>
    dataOf(
      client.GET("/v1/admin/accounts/{id}/retention-preview", { params: { path: { id }, query: { event_retention } } }),
    );
  return (
    <>
      <RetentionDialog
        opener="Override"
        title="Override the plan’s limits"
        present={limits}
        proposed={async (entries) => windowsOver(await getPlan(plan), readLimits(entries, undefined))}
        preview={preview}
        save={(entries) => change(account, { overrides: readLimits(entries, undefined) })}
        done="The overrides are saved."
      >
        <p>
          An empty field follows the plan. Type <code>none</code> to lift a limit.
        </p>
        <LimitFields areOverrides limits={overrides} />
      </RetentionDialog>
      <RetentionDialog
        opener="Change plan"
        title="Change the plan"
        present={limits}
        proposed={async (entries) => windowsOver(await getPlan(entries.text("plan")), overrides)}
        preview={preview}
        save={(entries) => change(account, { plan: entries.text("plan") })}
        done="The plan is changed."
      >
        <PlanField initial={plan} />
      </RetentionDialog>
    </>
  );
}

export function UndoShortening({ account }: { account: OperatedAccount }) {
  const { shortening, limits, overrides } = account;
  if (!shortening) return null;
  const { former_plan } = shortening;
  const windows = Object.fromEntries(shortened(shortening, limits).map(([name]) => [name, shortening[name]]));
  return (
    <ActionButton
      action={() => change(account, former_plan ? { plan: former_plan } : { overrides: { ...overrides, ...windows } })}
      done={former_plan ? `The account is back on ${former_plan}.` : "An override keeps the longer retention."}
    >
      Undo
    </ActionButton>
  );
}
