import { useState } from "react";
import { api, byId, client, dataOf } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { plainly } from "@/api/wording";
import { inWords } from "@/lib/format";
import { ActionButton } from "@/ui/ActionButton";
import { AllOrSome } from "@/ui/AllOrSome";
import { reveal } from "@/ui/Copyable";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input, Select } from "@/ui/fields";
import { Card } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { ALERT_KINDS } from "./kinds";

type Channel = Schemas["Channel"];

const KINDS = ["slack", "webhook", "email"] as const;

const readChannel = (entries: Entries) => ({
  name: entries.text("name"),
  email: entries.optional("email") ?? undefined,
  url: entries.optional("url") ?? undefined,
  alert_kinds: entries.checked("all_alert_kinds")
    ? null
    : ALERT_KINDS.filter((kind) => entries.ticked("alert_kinds").includes(kind)),
});

/** An account's channels and the operators' on-call channels are managed alike. */
type Route = "/v1/alert-channels" | "/v1/admin/alert-channels";

interface Props {
  route: Route;
  title: string;
  mayChange: boolean;
  refresh: { refetchInterval: number | false };
  /** Said while there is none. */
  children: string;
}

export function Channels({ route, title, mayChange, refresh, children }: Props) {
  const channels = api.useInfiniteQuery("get", route, {}, { ...PAGED, ...refresh });
  const add = (
    <FormDialog
      opener="New channel"
      title="New alert channel"
      submitLabel="Create"
      submit={(entries) =>
        dataOf(client.POST(route, { body: { ...readChannel(entries), kind: entries.choice("kind", KINDS) } }))
      }
      next={({ secret }) => reveal("signing secret", secret)}
      done="The channel is made. Press Test to try it."
    >
      <ChannelFields />
    </FormDialog>
  );
  return (
    <Card title={title} actions={mayChange && add}>
      <PagedTable
        query={channels}
        empty={<Empty title="No channels">{children}</Empty>}
        columns={{
          Name: ({ name, last_error }) => (
            <div className="prose">
              {name}
              {last_error && <p className="error">{plainly(last_error)}</p>}
            </div>
          ),
          "Sends to": ({ kind, email, host }) => `${inWords(kind)}: ${email ?? host}`,
          Alerts: ({ alert_kinds }) => alert_kinds?.map(inWords).join(", ") ?? "All",
          Actions: mayChange && ((channel) => <Actions route={route} channel={channel} />),
        }}
      />
    </Card>
  );
}

function Actions({ route, channel }: { route: Route; channel: Channel }) {
  const path = byId(channel.id);
  return (
    <>
      <ActionButton
        action={() => client.POST(`${route}/{id}/test`, { ...path, body: { wait: true } })}
        done="The test message arrived."
      >
        Test
      </ActionButton>
      <FormDialog
        opener="Edit"
        title="Edit the channel"
        done="The channel is saved."
        editing={channel}
        submitLabel="Save"
        submit={(entries) => client.PATCH(`${route}/{id}`, { ...path, body: entries.changes(readChannel) })}
      >
        <ChannelFields channel={channel} />
      </FormDialog>
      <Confirm
        opener="Delete"
        title={`Delete ${channel.name}?`}
        submit={() => client.DELETE(`${route}/{id}`, path)}
        done="The channel is deleted."
      >
        It is sent no more alerts.
      </Confirm>
    </>
  );
}

function ChannelFields({ channel }: { channel?: Channel }) {
  const [kind, setKind] = useState<string>(channel?.kind ?? KINDS[0]);
  return (
    <>
      <Input name="name" label="Name" required />
      {!channel && (
        <Select name="kind" label="Kind" options={KINDS} onChange={(event) => setKind(event.target.value)} />
      )}
      {kind === "email" ? (
        <Input key="email" name="email" label="Email" type="email" required />
      ) : (
        <Input
          key="url"
          name="url"
          label="URL"
          required={!channel}
          hint={
            channel
              ? "Leave it empty to keep the present one."
              : "It is not shown again. For Discord, choose Slack and paste the webhook URL as it is."
          }
        />
      )}
      <AllOrSome name="alert_kinds" label="Alerts" options={ALERT_KINDS} initial={channel?.alert_kinds} />
    </>
  );
}
