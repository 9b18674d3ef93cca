import { api, byId, client, dataOf, PAGED } from "@/api/client";
import { ROLES, type Schemas } from "@/api/types";
import { inWords } from "@/lib/format";
import { reveal } from "@/ui/Copyable";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { PagedTable } from "@/ui/Table";
import { Time } from "@/ui/Time";
import { useAccount } from "../access";
import { RoleField } from "./RoleField";

const readKey = (entries: Entries) => ({
  name: entries.text("name"),
  role: entries.choice("role", ROLES),
  expires_at: entries.optional("expires_at"),
});

export function ApiKeys() {
  const { may } = useAccount();
  const add = (
    <FormDialog
      opener="New key"
      look="primary"
      title="New API key"
      submitLabel="Create"
      submit={(entries) => dataOf(client.POST("/v1/api-keys", { body: readKey(entries) }))}
      next={({ key }) => reveal("key", key)}
    >
      <KeyFields />
    </FormDialog>
  );
  return (
    <Page title="API keys" about="For scripts, and for apps that pull events." actions={may.administer && add}>
      <Card>
        <PagedTable
          query={api.useInfiniteQuery("get", "/v1/api-keys", {}, PAGED)}
          empty={<Empty title="No API keys" />}
          columns={{
            Name: (key) => key.name,
            Key: (key) => <code>{key.prefix}…</code>,
            Role: (key) => inWords(key.role),
            "Last used": (key) => <Time at={key.last_used_at} otherwise="Never" />,
            Expires: (key) => <Time at={key.expires_at} otherwise="Never" />,
            Actions:
              may.administer &&
              ((key) => (
                <>
                  <FormDialog
                    opener="Edit"
                    title="Edit the key"
                    submitLabel="Save"
                    submit={(entries) => client.PATCH("/v1/api-keys/{id}", { ...byId(key.id), body: readKey(entries) })}
                  >
                    <KeyFields apiKey={key} />
                  </FormDialog>
                  <Confirm
                    opener="Revoke"
                    title={`Revoke ${key.name}?`}
                    submit={() => client.DELETE("/v1/api-keys/{id}", byId(key.id))}
                  >
                    Whatever uses it is refused from now on.
                  </Confirm>
                </>
              )),
          }}
        />
      </Card>
    </Page>
  );
}

function KeyFields({ apiKey }: { apiKey?: Schemas["ApiKey"] }) {
  return (
    <>
      <Input name="name" label="Name" initial={apiKey?.name} required />
      <RoleField initial={apiKey?.role} />
      <Input
        name="expires_at"
        label="Expiry"
        initial={apiKey?.expires_at}
        placeholder="Never"
        hint="A date as YYYY-MM-DD, in UTC."
      />
    </>
  );
}
