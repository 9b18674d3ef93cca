import { api, client } from "@/api/client";
import { ROLES, type Schemas } from "@/api/types";
import { inWords } from "@/lib/format";
import { beginSignOn } from "@/people/SignOn";
import { ActionButton } from "@/ui/ActionButton";
import { Copyable } from "@/ui/Copyable";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Checkbox, Input, PasswordInput, Select } from "@/ui/fields";
import { Card, Facts, Page } from "@/ui/Page";
import { Empty, Loaded, Notice } from "@/ui/states";
import { useAccount } from "../access";

type Sso = Schemas["Sso"];

function save(entries: Entries) {
  const body = {
    issuer: entries.text("issuer"),
    client_id: entries.text("client_id"),
    client_secret: entries.secret("client_secret"),
    default_role: entries.optional("default_role") ? entries.choice("default_role", ROLES) : null,
    required: entries.checked("required"),
  };
  return client.PUT("/v1/sso", { body });
}

export function SingleSignOn() {
  const { account, may } = useAccount();
  return (
    <Page
      title="Single sign-on"
      about="Members sign in through your own OpenID Connect provider."
      actions={may.administer && !account.has_sso && <Settings />}
    >
      {account.has_sso ? (
        <Provider />
      ) : (
        <Card>
          <Empty title="No identity provider">Members sign in with their passwords.</Empty>
        </Card>
      )}
    </Page>
  );
}

function Provider() {
  const { account, may } = useAccount();
  const remove = (
    <Confirm
      opener="Remove"
      title="Remove single sign-on?"
      submit={() => client.DELETE("/v1/sso")}
      done="Single sign-on is removed."
    >
      Everyone who came through it is signed out. Members who joined through it are removed.
    </Confirm>
  );
  return (
    <Loaded query={api.useQuery("get", "/v1/sso")}>
      {(sso) => (
        <>
          {!sso.proven && (
            <Notice action={<ActionButton action={() => beginSignOn(account.id)}>Sign in through it</ActionButton>}>
              It can be required once an admin has signed in through it.
            </Notice>
          )}
          <Card
            title="Identity provider"
            actions={
              <>
                {may.administer && <Settings sso={sso} />}
                {may.revoke && remove}
              </>
            }
          >
            <Facts
              facts={{
                Issuer: sso.issuer,
                "Client id": sso.client_id,
                "Where members sign in": <Copyable name="link" text={sso.redirect_uri} />,
                Newcomers: sso.default_role
                  ? `Join as ${inWords(sso.default_role).toLowerCase()}s`
                  : "Need an invitation",
                Passwords: sso.required ? "Do not open this account" : "Still open this account",
              }}
            />
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Settings({ sso }: { sso?: Sso }) {
  const { account } = useAccount();
  return (
    <FormDialog
      opener={sso ? "Edit" : "Set up"}
      look={sso ? undefined : "primary"}
      title="Identity provider"
      submitLabel="Save"
      done="The provider is saved."
      submit={save}
    >
      <p>Register a web application at your provider, with this redirect URI:</p>
      <Copyable name="redirect URI" text={account.sso_redirect_uri} />
      <Input name="issuer" label="Issuer" type="url" initial={sso?.issuer} required />
      <Input name="client_id" label="Client id" initial={sso?.client_id} required />
      <PasswordInput
        name="client_secret"
        label="Client secret"
        hint={sso && "Leave it empty to keep it."}
        required={!sso}
      />
      <Select
        name="default_role"
        label="Role of newcomers"
        options={ROLES}
        none="None: they need an invitation"
        initial={sso?.default_role}
        hint="With a role, anyone whom the provider signs in becomes a member."
      />
      {sso?.proven && (
        <Checkbox
          name="required"
          label="Require it, so that passwords do not open this account"
          defaultChecked={sso.required}
        />
      )}
    </FormDialog>
  );
}
