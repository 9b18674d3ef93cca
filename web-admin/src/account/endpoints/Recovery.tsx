import { api, byId, client, dataOf } from "@/api/client";
import type { Endpoint, Schemas } from "@/api/types";
import { plainly } from "@/api/wording";
import { count, counted } from "@/lib/format";
import { Confirm, Done, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { CodeInput, Input, Section } from "@/ui/fields";
import { Card, Facts } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useAccount, useRefresh } from "../access";
import { useJob } from "../jobs/progress";

interface Advice {
  credential: string;
  hook?: { label: string; hint: string };
}

const ADVICE: Record<string, Advice> = {
  stripe: { credential: "A restricted key that may read events." },
  square: { credential: "The application’s own access token. Hookstead turns on its Events API." },
  paddle: {
    credential: "An API key that may read notifications.",
    hook: { label: "Notification destination", hint: "Its id, which begins with ntfset_." },
  },
  github: {
    credential: "A token that may read and write the hook, or an App’s private key.",
    hook: { label: "Hook", hint: "repos/OWNER/REPOSITORY/hooks/ID, orgs/ORGANIZATION/hooks/ID or app/hook." },
  },
};

export function Recovery({ endpoint, sender }: { endpoint: Endpoint; sender: string }) {
  const { may } = useAccount();
  const advice = ADVICE[endpoint.provider];
  if (!advice) return null;
  return (
    <Card title="Missed events" actions={may.configure && <Actions {...{ endpoint, sender, advice }} />}>
      {endpoint.recovery ? (
        <Status id={endpoint.id} />
      ) : (
        <p className="padded">
          Nobody checks. With an API credential, Hookstead asks {sender} for events that never came.
        </p>
      )}
    </Card>
  );
}

function useStatus(id: string) {
  return api.useQuery("get", "/v1/endpoints/{id}/recovery", byId(id), useRefresh(2000));
}

function Status({ id }: { id: string }) {
  return (
    <Loaded query={useStatus(id)}>
      {({ covered, last_check, recovered, checking, next_check_at, error }) => (
        <>
          {error && <Notice tone="bad">{plainly(error)}</Notice>}
          <Facts
            facts={{
              "Last checked": <Time at={last_check?.finished_at} otherwise="Not yet" />,
              "It found": last_check ? findings(last_check.listed, last_check.recovered) : "—",
              "Checked back to": <Time at={covered?.since} />,
              "Checked up to": <Time at={covered?.until} />,
              "Recovered in all": count(recovered),
              "Next check": checking ? "Under way" : <Time at={next_check_at} />,
            }}
          />
        </>
      )}
    </Loaded>
  );
}

const findings = (listed: number, recovered: number) =>
  `${counted(listed, "event")} listed, ${recovered === 0 ? "none missing" : `${count(recovered)} recovered`}`;

function Actions({ endpoint, sender, advice }: { endpoint: Endpoint; sender: string; advice: Advice }) {
  const [path, isOn] = [byId(endpoint.id), Boolean(endpoint.recovery)];
  const save = (recovery: Schemas["RecoveryChanges"] | null) =>
    client.PATCH("/v1/endpoints/{id}", { ...path, body: { recovery } });
  return (
    <>
      {isOn && (
        <Confirm
          opener="Turn off"
          title="Stop checking for missed events?"
          submit={() => save(null)}
          done="Nobody checks any more."
        >
          {sender} will no longer be asked, and the credential is deleted.
        </Confirm>
      )}
      <FormDialog
        opener={isOn ? "Change" : "Set up recovery"}
        title={`Ask ${sender} for missed events`}
        submitLabel="Save"
        done="The settings are saved."
        editing={endpoint}
        submit={(entries) => save(readSettings(entries))}
      >
        <CodeInput
          name="recovery.credential"
          label="Credential"
          required={!isOn}
          hint={isOn ? "Leave it empty to keep it, unless you change the API’s address." : advice.credential}
        />
        {advice.hook && <Input name="recovery.hook" required {...advice.hook} />}
        {endpoint.provider === "github" && (
          <Input name="recovery.app_id" label="App’s client id" hint="Only for app/hook." />
        )}
        <Input
          name="recovery.types"
          label="Types that it subscribes to"
          placeholder={advice.hook ? "All" : "Those that it has received"}
        />
        <Input name="recovery.every" label="Check every" placeholder="15m" />
        <Section title="More settings">
          <Input name="recovery.api_url" label="API address" placeholder="The provider’s own" />
        </Section>
      </FormDialog>
      {isOn && (
        <FormDialog
          opener="Check now"
          title={`Ask ${sender} now`}
          submitLabel="Check"
          submit={(entries) =>
            dataOf(client.POST("/v1/endpoints/{id}/recover", { ...path, body: { since: entries.optional("since") } }))
          }
          next={(job) => <Checking id={endpoint.id} job={job.id} />}
        >
          <p>Each event that never came is stored and delivered.</p>
          <Input
            name="since"
            type="date"
            label="Since, in UTC"
            hint="Leave it empty to start from when the endpoint was made."
          />
        </FormDialog>
      )}
    </>
  );
}

function readSettings(entries: Entries): Schemas["RecoveryChanges"] {
  const [credential, hook, app_id, api_url, every] = ["credential", "hook", "app_id", "api_url", "every"].map((name) =>
    entries.optional(`recovery.${name}`),
  );
  return { credential, hook, app_id, api_url, every, types: entries.list("recovery.types") };
}

function Checking({ id, job }: { id: string; job: string }) {
  const error = useStatus(id).data?.error;
  return (
    <Done>
      <Loaded query={useJob(job)}>
        {({ status, matched, processed }) => (
          <div role="status" className="stack">
            {status === "done" && <p>{findings(matched, processed)}.</p>}
            {status === "running" && (
              <p>Checking: {findings(matched, processed)} so far. It goes on if you close this.</p>
            )}
            {status === "cancelled" && <Notice tone="warn">The check was cancelled.</Notice>}
            {status === "failed" && <Notice tone="bad">The check failed. {error && plainly(error)}</Notice>}
          </div>
        )}
      </Loaded>
    </Done>
  );
}
