import { Link, useLocation } from "wouter";
import { byId, client, dataOf } from "@/api/client";
import type { Destination } from "@/api/types";
import { counted } from "@/lib/format";
import { ShownOnce } from "@/ui/Copyable";
import { Confirm, Done, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { useAccount } from "../access";
import { AttemptSummary } from "../events/AttemptSummary";
import { RetryBacklog } from "../jobs/bulkActions";
import { OverlapEnd, OverlapField } from "../overlap";
import { scriptPath } from "../scripts/links";
import { DestinationFields } from "./DestinationFields";
import { requireSecretsAgain } from "./origin";
import { readDestination } from "./settings";
import { OwnSecretField } from "./signingSecret";

export function DestinationActions({ destination }: { destination: Destination }) {
  const { id, name, kind, health } = destination;
  const path = byId(id);
  const [, navigate] = useLocation();
  function save(entries: Entries) {
    const body = entries.changes((entries) => readDestination(entries, kind, destination));
    requireSecretsAgain(destination, body);
    return client.PATCH("/v1/destinations/{id}", { ...path, body });
  }
  return (
    <>
      <Confirm
        opener="Delete"
        title={`Delete ${name}?`}
        submit={() => client.DELETE("/v1/destinations/{id}", path).then(() => navigate("/destinations"))}
        done="The destination is deleted."
      >
        This cancels {pending(health.backlog)}. The events themselves stay.
      </Confirm>
      <RotateSecret id={id} />
      <PauseOrResume destination={destination} />
      {!destination.paused && <RetryBacklog destination={id} />}
      {kind !== "pull" && (
        <FormDialog
          opener="Send a test"
          title="Send a test event"
          submitLabel="Send"
          submit={() => dataOf(client.POST("/v1/destinations/{id}/test", path))}
          next={(attempt) => (
            <Done>
              <AttemptSummary attempt={attempt} />
            </Done>
          )}
        >
          <p>
            It has the type <code>hookstead.test</code>, and is neither stored nor retried.
          </p>
        </FormDialog>
      )}
      <Link href={scriptPath(id)} className="button">
        Script
      </Link>
      <FormDialog
        opener="Edit"
        look="primary"
        title="Edit the destination"
        done="The destination is saved."
        submitLabel="Save"
        editing={destination}
        submit={save}
      >
        <DestinationFields destination={destination} />
      </FormDialog>
    </>
  );
}

const pending = (backlog: number) => counted(backlog, "pending delivery", "pending deliveries");

function PauseOrResume({ destination: { id, name, paused, health } }: { destination: Destination }) {
  const retention = useAccount().account.limits.event_retention;
  const submit = () => client.PATCH("/v1/destinations/{id}", { ...byId(id), body: { paused: !paused } });
  return paused ? (
    <Confirm isSafe opener="Resume" title={`Resume ${name}?`} submit={submit} done="Deliveries go on.">
      Sending starts again at once, with <strong>{pending(health.backlog)}</strong>.
    </Confirm>
  ) : (
    <Confirm isSafe opener="Pause" title={`Pause ${name}?`} submit={submit} done="Events wait until you resume it.">
      Nothing is sent until you resume it. New events wait, as well as <strong>{pending(health.backlog)}</strong>. What
      waits for longer than the retention of {retention} can expire.
    </Confirm>
  );
}

function RotateSecret({ id }: { id: string }) {
  async function rotate(entries: Entries) {
    const body = { secret: entries.secret("secret") ?? undefined, overlap: entries.text("overlap") };
    const rotated = await dataOf(client.POST("/v1/destinations/{id}/rotate-secret", { ...byId(id), body }));
    return { made: body.secret ? null : rotated.secret, until: rotated.old_secret_expires_at };
  }
  return (
    <FormDialog
      opener="Rotate secret"
      title="Rotate the signing secret"
      submitLabel="Rotate"
      submit={rotate}
      next={({ made, until }) => (
        <Done>
          <p>
            Attempts are signed with the new secret. <OverlapEnd of="secret" at={until} />
          </p>
          {made && <ShownOnce name="signing secret" secret={made} />}
        </Done>
      )}
    >
      <OwnSecretField />
      <OverlapField hint="How long attempts are signed with both secrets." />
    </FormDialog>
  );
}
