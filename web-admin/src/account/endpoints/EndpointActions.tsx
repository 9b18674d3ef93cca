import { useLocation } from "wouter";
import { byId, client, dataOf } from "@/api/client";
import type { Endpoint, Provider } from "@/api/types";
import { Copyable, ShownOnce } from "@/ui/Copyable";
import { Confirm, Done, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { CodeInput, Input } from "@/ui/fields";
import { useDestinations } from "../names";
import { OverlapEnd, OverlapField } from "../overlap";
import { EndpointFields, updateEndpoint } from "./EndpointFields";
import { RejectionCount } from "./Rejections";
import { senderName } from "./SetupSteps";

function NamedBy({ endpoint }: { endpoint: Endpoint }) {
  const naming = useDestinations().data?.filter(({ endpoint_ids }) => endpoint_ids?.includes(endpoint.id)) ?? [];
  return naming.map(({ id, name, endpoint_ids }) => (
    <span key={id}>
      The destination <strong>{name}</strong> names it{endpoint_ids?.length === 1 && ", and will get no more events"}
      .{" "}
    </span>
  ));
}

export function EndpointActions({ endpoint, provider }: { endpoint: Endpoint; provider: Provider }) {
  const path = byId(endpoint.id);
  const [, navigate] = useLocation();
  async function rotateSecret(entries: Entries) {
    const body = { secret: entries.secret("secret"), overlap: entries.text("overlap") };
    const { secret, old_secret } = await dataOf(client.POST("/v1/endpoints/{id}/rotate-secret", { ...path, body }));
    return { made: body.secret ? null : secret, until: old_secret?.expires_at };
  }
  return (
    <>
      <Confirm
        opener="Delete"
        title={`Delete ${endpoint.name}?`}
        submit={() => client.DELETE("/v1/endpoints/{id}", path).then(() => navigate("/endpoints"))}
        done="The endpoint is deleted."
      >
        Its URL stops working at once. The events that it has received stay, and are still delivered.{" "}
        <NamedBy endpoint={endpoint} />
        Its rejections can no longer be retried: <RejectionCount endpoint_id={endpoint.id} />.
      </Confirm>
      <FormDialog
        opener="Rotate URL"
        title="Rotate the URL"
        submitLabel="Rotate"
        submit={(entries) =>
          dataOf(client.POST("/v1/endpoints/{id}/rotate-url", { ...path, body: { overlap: entries.text("overlap") } }))
        }
        next={({ url, old_url }) => (
          <Done>
            <p>
              Give {senderName(provider)} this URL. <OverlapEnd of="URL" at={old_url?.expires_at} />
            </p>
            <div className="well">
              <Copyable name="URL" text={url ?? ""} />
            </div>
          </Done>
        )}
      >
        <OverlapField hint="How long the old URL goes on working." />
      </FormDialog>
      {provider.publishes_keys && (
        <FormDialog
          opener="Test key"
          title="Trust a test key"
          done="The endpoint is saved."
          submitLabel="Save"
          submit={(entries) =>
            client.PATCH("/v1/endpoints/{id}", { ...path, body: { secret: entries.secret("secret") } })
          }
        >
          <CodeInput
            name="secret"
            label="Public key"
            hint="What hookstead send --test-key prints. Leave it empty to trust only the provider’s own keys."
          />
        </FormDialog>
      )}
      {provider.needs_secret && (
        <FormDialog
          opener={endpoint.has_secret ? "Rotate secret" : "Set secret"}
          title="Set a new secret"
          submitLabel="Save"
          submit={rotateSecret}
          next={({ made, until }) => (
            <Done>
              <p>
                The new secret is set. <OverlapEnd of="secret" at={until} />
              </p>
              {made && <ShownOnce name="secret" secret={made} />}
            </Done>
          )}
        >
          <Input
            name="secret"
            label="Secret"
            required={!provider.receiver_chooses_secret}
            hint={
              provider.receiver_chooses_secret
                ? "Leave it empty to have one made."
                : `Paste the one that ${senderName(provider)} shows you.`
            }
          />
          <OverlapField hint="How long the old secret goes on passing." />
        </FormDialog>
      )}
      <FormDialog
        opener="Edit"
        look="primary"
        title="Edit the endpoint"
        done="The endpoint is saved."
        submitLabel="Save"
        editing={endpoint}
        submit={(entries) => updateEndpoint(entries, provider, endpoint)}
      >
        <EndpointFields provider={provider} endpoint={endpoint} />
      </FormDialog>
    </>
  );
}
