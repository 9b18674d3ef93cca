import { api, byId, client, dataOf } from "@/api/client";
import { PAGED } from "@/api/pages";
import { inWords } from "@/lib/format";
import { reveal } from "@/ui/Copyable";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useAccount } from "../access";
import { KEY_ROLES, RoleField } from "./RoleField";

const readKey = (entries: Entries) => ({
  name: entries.text("name"),
  role: entries.choice("role", KEY_ROLES),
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
    <Page
      title="API keys"
      about="For scripts, and for apps that publish or pull events."
      actions={may.administer && add}
    >
      <Card>
        <PagedTable
          query={api.useInfiniteQuery("get", "/v1/api-keys", {}, PAGED)}
          empty={<Empty title="No API keys" />}
          columns={{
            Name: { text: (key) => key.name },
            Key: (key) => <code>{key.prefix}…</code>,
            Role: { text: (key) => inWords(key.role) },
            "Last used": { time: (key) => key.last_used_at, otherwise: "Never" },
            Expires: { time: (key) => key.expires_at, otherwise: "Never" },
            Actions:
              may.revoke &&
              ((key) => (
                <>
                  {may.administer && (
                    <FormDialog
                      opener="Edit"
                      title="Edit the key"
                      editing={key}
                      submitLabel="Save"
                      done="The key is saved."
                      submit={(entries) =>
                        client.PATCH("/v1/api-keys/{id}", { ...byId(key.id), body: entries.changes(readKey) })
                      }
                    >
                      <KeyFields />
                    </FormDialog>
                  )}
                  <Confirm
                    opener="Revoke"
                    done="The key is revoked."
                    title={`Revoke ${key.name}?`}
                    submit={() => client.DELETE("/v1/api-keys/{id}", byId(key.id))}
                  >
                    Whatever uses it is refused from now on. Last used: <Time at={key.last_used_at} otherwise="never" />
                    .
                  </Confirm>
                </>
              )),
          }}
        />
      </Card>
    </Page>
  );
}

function KeyFields() {
  return (
    <>
      <Input name="name" label="Name" required />
      <RoleField isOfKey />
      <Input name="expires_at" label="Expiry" placeholder="Never" hint="A date as YYYY-MM-DD, in UTC." />
    </>
  );
}
