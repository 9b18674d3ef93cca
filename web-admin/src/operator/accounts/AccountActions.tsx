import { useLocation } from "wouter";
import { api, byId, client, dataOf, inAccount } from "@/api/client";
import type { OperatedAccount } from "@/api/types";
import { counted } from "@/lib/format";
import { fromRoot } from "@/lib/location";
import { Invited } from "@/people/invitations";
import { DeletionPreview } from "@/reports/DeletionPreview";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { change } from "./change";
import { EventCount } from "./EventCount";
import { IdentityFields, pointAtTakenId, readIdentity } from "./identity";

interface Props {
  account: OperatedAccount;
}

export function AccountActions({ account }: Props) {
  return (
    <>
      <Hold account={account} />
      {account.deleted_at ? <Restore account={account} /> : <LiveActions account={account} />}
    </>
  );
}

function Hold({ account }: Props) {
  const submit = () => change(account, { legal_hold: !account.legal_hold });
  return account.legal_hold ? (
    <Confirm opener="Lift hold" title="Lift the legal hold?" submit={submit} done="The hold is lifted.">
      What is older than {account.limits.event_retention} can then be deleted:{" "}
      <EventCount account={account.id} olderThan={account.limits.event_retention} />. Erasures that have waited go
      ahead.
    </Confirm>
  ) : (
    <Confirm isSafe opener="Place hold" title="Place a legal hold?" submit={submit} done="The hold is placed.">
      Nothing of this account expires or is purged until the hold is lifted, and its erasures wait.
    </Confirm>
  );
}

function Restore({ account }: Props) {
  return (
    <Confirm
      isSafe
      opener="Restore"
      title={`Restore ${account.name}?`}
      submit={() => client.POST("/v1/admin/accounts/{id}/restore", byId(account.id))}
      done="The account is restored."
    >
      It will not be purged, and its members, keys and endpoints work again.{" "}
      {account.suspended ? "It stays suspended." : "Its pending deliveries go out."}
    </Confirm>
  );
}

function Backlog({ account }: Props) {
  const { data } = api.useQuery("get", "/v1/account/deletion-preview", inAccount(account.id), { gcTime: 0 });
  return (
    <strong>
      {data ? counted(data.pending_deliveries, "pending delivery", "pending deliveries") : "its pending deliveries"}
    </strong>
  );
}

function Suspension({ account }: Props) {
  const submit = () => change(account, { suspended: !account.suspended });
  return account.suspended ? (
    <Confirm isSafe opener="Resume" title={`Resume ${account.name}?`} submit={submit} done="The account is resumed.">
      Its members can make changes again. Sending starts at once, with <Backlog account={account} />.
    </Confirm>
  ) : (
    <Confirm opener="Suspend" title={`Suspend ${account.name}?`} submit={submit} done="The account is suspended.">
      New events are stored and wait, as well as <Backlog account={account} />. Its members can only erase data and take
      access away. Its history still expires.
    </Confirm>
  );
}

function LiveActions({ account }: Props) {
  const [, navigate] = useLocation();
  const invite = (entries: Entries) =>
    dataOf(
      client.POST("/v1/invitations", {
        ...inAccount(account.id),
        body: { email: entries.text("email"), role: "admin" },
      }),
    );
  return (
    <>
      <Suspension account={account} />
      <FormDialog
        opener="Delete"
        look="destructive"
        danger
        title={`Delete ${account.name}?`}
        submitLabel="Delete"
        submit={() => client.DELETE("/v1/admin/accounts/{id}", byId(account.id))}
        done="The account is deleted."
      >
        <DeletionPreview account={account} />
      </FormDialog>
      <FormDialog
        opener="Edit"
        title="Edit the account"
        editing={account}
        submitLabel="Save"
        submit={(entries) => change(account, entries.changes(readIdentity)).catch(pointAtTakenId)}
        done="The account is saved."
      >
        <IdentityFields account={account} />
      </FormDialog>
      <FormDialog
        opener="Invite an owner"
        title="Invite an owner"
        submitLabel="Invite"
        submit={invite}
        next={(invitation) => <Invited invitation={invitation} place={{ account: account.id }} />}
      >
        <Input name="email" label="Email" type="email" hint="They join as an admin." required />
      </FormDialog>
      <button className="primary" onClick={() => navigate(fromRoot(`/accounts/${account.id}/overview`))}>
        Open as customer
      </button>
    </>
  );
}
