import { api, byId, client, dataOf } from "@/api/client";
import { PAGED } from "@/api/pages";
import { ROLES } from "@/api/types";
import { inWords } from "@/lib/format";
import { Invited, MailStatus, PAGED_WHILE_SENDING } from "@/people/invitations";
import { ActionButton } from "@/ui/ActionButton";
import { Badge } from "@/ui/Badge";
import { FormDialog } from "@/ui/Dialog";
import { Input } from "@/ui/fields";
import { Card, Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";
import { useAccount } from "../access";
import { KeysOfMember } from "./KeysOfMember";
import { RoleField } from "./RoleField";

export function Members() {
  const { may } = useAccount();
  const invite = (
    <FormDialog
      opener="Invite"
      look="primary"
      title="Invite someone"
      submitLabel="Invite"
      submit={(entries) =>
        dataOf(
          client.POST("/v1/invitations", {
            body: { email: entries.text("email"), role: entries.choice("role", ROLES) },
          }),
        )
      }
      next={(invitation) => <Invited invitation={invitation} />}
    >
      <Input name="email" label="Email" type="email" required />
      <RoleField />
    </FormDialog>
  );
  return (
    <Page title="Members" actions={may.administer && invite}>
      <Card>
        <PagedTable
          query={api.useInfiniteQuery("get", "/v1/members", {}, PAGED)}
          empty={<Empty title="No members yet" />}
          columns={{
            Email: { text: (member) => member.email },
            Role: { text: (member) => inWords(member.role) },
            "Two-step sign-in": (member) => <Badge state={member.totp ? "active" : "off"} />,
            Joined: { time: (member) => member.created_at },
            Actions:
              may.revoke &&
              (({ id, email, role }) => (
                <>
                  <FormDialog
                    opener="Change role"
                    title={email}
                    editing={{ role }}
                    submitLabel="Save"
                    done="The role is saved."
                    submit={(entries) =>
                      client.PATCH("/v1/members/{id}", {
                        ...byId(id),
                        body: { role: entries.choice("role", ROLES), keep_keys: entries.checked("keep_keys") },
                      })
                    }
                  >
                    <RoleField />
                    <KeysOfMember member={id} />
                  </FormDialog>
                  <FormDialog
                    opener="Remove"
                    look="destructive"
                    danger
                    title={`Remove ${email}?`}
                    submitLabel="Remove"
                    done="The member is removed."
                    submit={(entries) =>
                      client.DELETE("/v1/members/{id}", {
                        params: { path: { id }, query: { keep_keys: entries.checked("keep_keys") } },
                      })
                    }
                  >
                    <p>They lose this account, and are signed out everywhere.</p>
                    <KeysOfMember member={id} />
                  </FormDialog>
                </>
              )),
          }}
        />
      </Card>
      {may.seeCredentials && <Invitations />}
    </Page>
  );
}

function Invitations() {
  const { may } = useAccount();
  return (
    <Card title="Invitations">
      <PagedTable
        query={api.useInfiniteQuery("get", "/v1/invitations", {}, PAGED_WHILE_SENDING)}
        empty={<Empty title="No open invitations" />}
        columns={{
          Email: (invitation) => invitation.email,
          Role: (invitation) => inWords(invitation.role),
          Mail: (invitation) => <MailStatus invitation={invitation} />,
          Expires: { time: (invitation) => invitation.expires_at },
          Actions:
            may.revoke &&
            (({ id }) => (
              <ActionButton
                action={() => client.DELETE("/v1/invitations/{id}", byId(id))}
                done="The invitation is withdrawn."
              >
                Withdraw
              </ActionButton>
            )),
        }}
      />
    </Card>
  );
}
