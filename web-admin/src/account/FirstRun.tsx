import { useState } from "react";
import { Link } from "wouter";
import { api, byId, client, dataOf, withQuery } from "@/api/client";
import type { Endpoint, Provider } from "@/api/types";
import { plainly } from "@/api/wording";
import { counted } from "@/lib/format";
import { useFilters } from "@/lib/location";
import { ActionButton } from "@/ui/ActionButton";
import { ShownOnce } from "@/ui/Copyable";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Form } from "@/ui/Form";
import { Card, Page } from "@/ui/Page";
import { Loaded, Loading, Notice } from "@/ui/states";
import { useRefresh } from "./access";
import { createEndpoint, EndpointFields } from "./endpoints/EndpointFields";
import { ProviderPicker } from "./endpoints/ProviderPicker";
import { senderName, SetupSteps } from "./endpoints/SetupSteps";
import { Deliveries } from "./events/Deliveries";
import { useDestinations, useProviders } from "./names";

const STEPS = ["Pick a provider", "Add a destination", "Connect it", "Watch it arrive"];
const WATCH_EVERY_MS = 1500;
/** A step that has made something leaves the history, so that Back cannot lead to making it twice. */
const NO_WAY_BACK = { replace: true };

/** Progress is kept in the URL, because people leave for their provider's dashboard halfway. */
export function FirstRun() {
  const [progress, advance] = useFilters(["provider", "endpoint", "connected", "destination"]);
  const [madeSecret, setMadeSecret] = useState<string | null>();
  const [signingSecret, setSigningSecret] = useState<string>();
  const providers = useProviders();
  const provider = providers.data?.data.find(({ name }) => name === progress.provider);
  const step = progress.connected ? 3 : progress.destination ? 2 : progress.endpoint ? 1 : 0;

  function currentStep(all: Provider[]) {
    const { endpoint, connected, destination } = progress;
    if (!provider) return <ProviderPicker providers={all} onPick={(provider) => advance({ provider })} />;
    if (!endpoint) {
      return (
        <Card title={`An endpoint for ${senderName(provider)}`}>
          <div className="padded">
            <Form
              submitLabel="Create endpoint"
              submit={(entries) => createEndpoint(entries, provider)}
              onCancel={() => advance({ provider: "" })}
              onDone={({ id, secret }) => {
                setMadeSecret(secret);
                advance({ endpoint: id }, NO_WAY_BACK);
              }}
            >
              <EndpointFields provider={provider} />
            </Form>
          </div>
        </Card>
      );
    }
    // The URL is shown only after this step, so that no event arrives with nowhere to go.
    if (!destination)
      return (
        <AddDestination
          endpoint={endpoint}
          onSkip={() => advance({ destination: "none" })}
          onDone={({ id, secret }) => {
            setSigningSecret(secret);
            advance({ destination: id }, NO_WAY_BACK);
          }}
        />
      );
    return (
      <>
        {signingSecret ? (
          <ShownOnce name="signing secret for your app" secret={signingSecret} />
        ) : (
          destination !== "none" && <NewSigningSecret destination={destination} onMade={setSigningSecret} />
        )}
        {connected ? (
          <Watch endpoint={endpoint} provider={provider} />
        ) : (
          <Connect
            id={endpoint}
            provider={provider}
            madeSecret={madeSecret}
            onDone={() => advance({ connected: "yes" })}
          />
        )}
      </>
    );
  }

  return (
    <Page
      title="Connect a provider"
      about="Hookstead verifies each webhook, stores it once, and relays it until your app has it."
    >
      <ol className="stepper">
        {STEPS.map((name, index) => (
          <li key={name} aria-current={index === step ? "step" : undefined}>
            {name}
          </li>
        ))}
      </ol>
      <div className={provider ? "stack narrow" : "stack"}>
        <Loaded query={providers}>{({ data }) => currentStep(data)}</Loaded>
      </div>
    </Page>
  );
}

/** A reload forgets the secret, since the browser stores none. */
function NewSigningSecret({ destination, onMade }: { destination: string; onMade: (secret: string) => void }) {
  async function rotate() {
    const request = { ...byId(destination), body: { overlap: "24h" } };
    onMade((await dataOf(client.POST("/v1/destinations/{id}/rotate-secret", request))).secret);
  }
  return (
    <Notice action={<ActionButton action={rotate}>Make a new one</ActionButton>}>
      Your app’s signing secret was shown once. If you make a new one, the old one works for 24 hours more.
    </Notice>
  );
}

function Connect({
  id,
  provider,
  madeSecret,
  onDone,
}: {
  id: string;
  provider: Provider;
  madeSecret?: string | null;
  onDone: () => void;
}) {
  const lacksSecret = (endpoint: Endpoint) => provider.needs_secret && !endpoint.has_secret;
  async function saveSecret(entries: Entries) {
    const secret = entries.secret("secret");
    if (secret) await client.PATCH("/v1/endpoints/{id}", { ...byId(id), body: { secret } });
  }
  return (
    <Card title={`Set up ${senderName(provider)}`}>
      <Loaded query={api.useQuery("get", "/v1/endpoints/{id}", byId(id))}>
        {(endpoint) => (
          <div className="padded stack">
            <SetupSteps endpoint={endpoint} provider={provider} />
            {madeSecret && <ShownOnce name="secret" secret={madeSecret} />}
            <Form submitLabel="Continue" submit={saveSecret} onDone={onDone}>
              {lacksSecret(endpoint) && (
                <Input
                  name="secret"
                  label="Secret"
                  hint={`Paste the one that ${senderName(provider)} shows you.`}
                  required
                />
              )}
            </Form>
          </div>
        )}
      </Loaded>
    </Card>
  );
}

function AddDestination({
  endpoint,
  onSkip,
  onDone,
}: {
  endpoint: string;
  onSkip: () => void;
  onDone: (made: { id: string; secret: string }) => void;
}) {
  const served = useDestinations().data?.filter(({ endpoint_ids }) => !endpoint_ids) ?? [];
  const create = (entries: Entries) =>
    dataOf(
      client.POST("/v1/destinations", {
        body: { name: entries.text("name"), url: entries.text("url"), endpoint_ids: [endpoint] },
      }),
    );
  return (
    <Card title="Where should its events go?" actions={<button onClick={onSkip}>Skip</button>}>
      {served.length > 0 && (
        <Notice>This endpoint already feeds {counted(served.length, "destination")} set to all endpoints.</Notice>
      )}
      <div className="padded">
        <Form submitLabel="Add destination" submit={create} onDone={onDone}>
          <Input name="name" label="Name" initial="My app" required />
          <Input name="url" label="URL" placeholder="https://app.example.com/webhooks" required autoFocus />
        </Form>
      </div>
    </Card>
  );
}

function Watch({ endpoint, provider }: { endpoint: string; provider: Provider }) {
  const refresh = useRefresh(WATCH_EVERY_MS);
  const newest = withQuery({ endpoint_id: endpoint, limit: 1 });
  const events = api.useQuery("get", "/v1/events", newest, refresh);
  const rejection = api.useQuery("get", "/v1/rejections", newest, refresh).data?.data[0];
  return (
    <Loaded query={events}>
      {({ data: [event] }) =>
        event ? (
          <>
            <Notice action={<Link href={`/events/${event.id}`}>Open the event</Link>}>
              {event.type ?? "An event"} has arrived.
            </Notice>
            <Deliveries event={event} />
          </>
        ) : (
          <Card title="Waiting for the first event">
            {rejection && (
              <Notice tone="bad" action={<Link href={`/rejections?endpoint_id=${endpoint}`}>Fix it</Link>}>
                A request was rejected: {plainly(rejection.detail)}
              </Notice>
            )}
            <p className="padded muted">
              Send a test event from {senderName(provider)}. It shows here when it arrives.
            </p>
            <Loading />
          </Card>
        )
      }
    </Loaded>
  );
}
