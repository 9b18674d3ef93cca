import { api, byId, client, dataOf, withQuery } from "@/api/client";
import { PAGED } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { useFilters } from "@/lib/location";
import { Invited } from "@/people/invitations";
import { Badge } from "@/ui/Badge";
import { Clipped } from "@/ui/Clipped";
import { revealLink } from "@/ui/Copyable";
import { Confirm, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Checkbox, Input } from "@/ui/fields";
import { Segments, TextFilter } from "@/ui/filters";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { Time } from "@/ui/Time";
import { OperatorInvitations } from "./OperatorInvitations";

const readUser = (entries: Entries) => ({
  operator: entries.checked("operator"),
  totp: entries.checked("no_totp") ? false : undefined,
});

export function Users() {
  const [{ q, show = "everyone" }, change, bind] = useFilters(["q", "show"]);
  const users = api.useInfiniteQuery(
    "get",
    "/v1/admin/users",
    withQuery({ q, operator: show === "operators" || undefined }),
    PAGED,
  );
  const invite = (
    <FormDialog
      opener="Invite an operator"
      look="primary"
      title="Invite an operator"
      submitLabel="Invite"
      submit={(entries) => dataOf(client.POST("/v1/admin/invitations", { body: { email: entries.text("email") } }))}
      next={(invitation) => <Invited invitation={invitation} place={{ operators: true }} />}
    >
      <Input name="email" label="Email" type="email" hint="An operator can open and change every account." required />
    </FormDialog>
  );
  return (
    <Page title="Operators and users" actions={invite}>
      <div className="filters">
        <TextFilter label="Search by email" {...bind("q")} />
        <Segments label="Show" options={["everyone", "operators"]} value={show} onChange={(show) => change({ show })} />
      </div>
      <Card>
        <PagedTable
          query={users}
          empty={<Empty title="No users found" />}
          columns={{
            Email: (user) => (
              <>
                <Clipped text={user.email} /> {user.operator && <Badge state="operator" />}
                {!user.email_proven && <Badge state="unproven" />}
                {user.locked_until && (
                  <p>
                    <Badge state="locked" /> until <Time at={user.locked_until} />
                  </p>
                )}
              </>
            ),
            "Two-step sign-in": (user) => <Badge state={user.totp ? "active" : "off"} />,
            Created: { time: (user) => user.created_at },
            Actions: (user) => <Actions user={user} />,
          }}
        />
      </Card>
      <OperatorInvitations />
    </Page>
  );
}

function Actions({ user }: { user: Schemas["UserWithLockout"] }) {
  const path = byId(user.id);
  const save = (entries: Entries) => client.PATCH("/v1/admin/users/{id}", { ...path, body: entries.changes(readUser) });
  return (
    <>
      {user.locked_until && (
        <Confirm
          isSafe
          opener="Unlock"
          title={`Unlock ${user.email}?`}
          submit={() => client.POST("/v1/admin/users/{id}/unlock", path)}
          done="They can sign in again."
        >
          Failed sign-ins have locked them out until <Time at={user.locked_until} />. They can try again at once, and so
          can anyone who was guessing their password.
        </Confirm>
      )}
      <FormDialog opener="Edit" title={user.email} done="The user is saved." submitLabel="Save" submit={save}>
        <Checkbox name="operator" label="Is an operator" defaultChecked={user.operator} />
        {user.totp && (
          <Checkbox name="no_totp" label="Turn their two-step sign-in off, so that their password is enough" />
        )}
      </FormDialog>
      <FormDialog
        opener="Reset password"
        title={user.email}
        submitLabel="Make a link"
        next={revealLink}
        submit={() => dataOf(client.POST("/v1/admin/users/{id}/password-reset", path))}
      >
        <p>Whoever has the link can choose this user’s password.</p>
      </FormDialog>
      <FormDialog
        opener="Delete"
        look="destructive"
        danger
        title={`Delete ${user.email}?`}
        submitLabel="Delete"
        done="The user is deleted."
        submit={(entries) =>
          client.DELETE("/v1/admin/users/{id}", {
            params: { ...path.params, query: { keep_keys: entries.checked("keep_keys") } },
          })
        }
      >
        <p>They are signed out, and leave every account. The API keys that they made there are revoked.</p>
        <Checkbox name="keep_keys" label="Keep those keys working" />
      </FormDialog>
    </>
  );
}
