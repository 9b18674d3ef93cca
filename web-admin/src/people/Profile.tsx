import { ArrowLeft, ShieldCheck } from "lucide-react";
import { api, byId, client } from "@/api/client";
import { PAGED } from "@/api/pages";
import { Shell } from "@/shell/Shell";
import { ActionButton } from "@/ui/ActionButton";
import { Badge } from "@/ui/Badge";
import { FormDialog } from "@/ui/Dialog";
import { PasswordInput } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty, Notice } from "@/ui/states";
import { CurrentPassword } from "./CurrentPassword";
import { DeletedAccount } from "./DeletedAccount";
import { useMe } from "./me";
import { beginSignOn } from "./SignOn";
import { TwoStep } from "./TwoStep";

const NAVIGATION = {
  You: [
    { href: "/", name: "Back to the console", icon: ArrowLeft },
    { href: "/profile", name: "Security", icon: ShieldCheck },
  ],
};

export function Profile() {
  const me = useMe();
  const hasAccess = me.operator || me.accounts.some((account) => !account.deleted_at);
  return (
    <Shell place="Hookstead" navigation={NAVIGATION}>
      <Page title="Password and security" about={me.email}>
        {me.deleted_accounts.map((account) => (
          <DeletedAccount key={account.id} {...account} />
        ))}
        {!hasAccess && me.deleted_accounts.length === 0 && (
          <Notice>You are not a member of any account. Ask an admin for an invitation.</Notice>
        )}
        {me.only_account ? (
          <Notice>You came through an account’s own single sign-on, which opens that account and nothing else.</Notice>
        ) : (
          <Credentials />
        )}
      </Page>
    </Shell>
  );
}

function Credentials() {
  const me = useMe();
  const ways = api.useQuery("get", "/v1/sessions/options").data;
  return (
    <>
      {me.has_password && (
        <>
          <Card title="Password" actions={<ChangePassword />}>
            <p className="padded muted">Changing it ends your other sign-ins.</p>
          </Card>
          <TwoStep />
        </>
      )}
      {ways?.sso && me.has_password && (
        <Card title="Single sign-on" actions={<ActionButton action={() => beginSignOn()}>Connect</ActionButton>}>
          <p className="padded muted">Connect once, and the identity provider can sign you in from then on.</p>
        </Card>
      )}
      <Card title="Sign-ins">
        <PagedTable
          query={api.useInfiniteQuery("get", "/v1/sessions", {}, PAGED)}
          empty={<Empty title="No sign-ins" />}
          columns={{
            Browser: (session) => session.user_agent ?? "Unknown",
            Address: (session) => session.address,
            "Last active": { time: (session) => session.refreshed_at },
            Actions: ({ id, current }) =>
              current ? (
                <Badge state="this_browser" />
              ) : (
                <ActionButton action={() => client.DELETE("/v1/sessions/{id}", byId(id))} done="That sign-in is ended.">
                  End
                </ActionButton>
              ),
          }}
        />
      </Card>
    </>
  );
}

function ChangePassword() {
  return (
    <FormDialog
      opener="Change password"
      title="Change your password"
      submitLabel="Save"
      done="Your password is changed."
      submit={(entries) =>
        client.POST("/v1/me/password", {
          body: { password: entries.text("password"), new_password: entries.text("new_password") },
        })
      }
    >
      <CurrentPassword />
      <PasswordInput name="new_password" label="New password" hint="At least 8 characters." required />
    </FormDialog>
  );
}
