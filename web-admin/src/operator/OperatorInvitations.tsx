import { api, byId, client } from "@/api/client";
import { MailStatus, PAGED_WHILE_SENDING } from "@/people/invitations";
import { ActionButton } from "@/ui/ActionButton";
import { Card } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Empty } from "@/ui/states";

export function OperatorInvitations() {
  return (
    <Card title="Invitations to be an operator">
      <PagedTable
        query={api.useInfiniteQuery("get", "/v1/admin/invitations", {}, PAGED_WHILE_SENDING)}
        empty={<Empty title="No open invitations" />}
        columns={{
          Email: (invitation) => invitation.email,
          Mail: (invitation) => <MailStatus invitation={invitation} />,
          Expires: { time: (invitation) => invitation.expires_at },
          Actions: ({ id }) => (
            <ActionButton
              action={() => client.DELETE("/v1/admin/invitations/{id}", byId(id))}
              done="The invitation is withdrawn."
            >
              Withdraw
            </ActionButton>
          ),
        }}
      />
    </Card>
  );
}
