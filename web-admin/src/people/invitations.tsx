import { useQuery } from "@tanstack/react-query";
import { client, inAccount } from "@/api/client";
import { allPages, PAGED } from "@/api/pages";
import type { Schemas } from "@/api/types";
import { plainly } from "@/api/wording";
import { Badge } from "@/ui/Badge";
import { ShownOnce } from "@/ui/Copyable";
import { Done } from "@/ui/Dialog";
import { Loaded, Notice } from "@/ui/states";

type Invitation = Pick<Schemas["Invitation"], "id" | "email" | "mail" | "mail_error">;

const POLL_MS = 1000;

/** Where an invitation is listed: among the operators', or an account's, which is by default the open one. */
type Place = { operators: true } | { account?: string };

const list = (place: Place): Promise<Invitation[]> =>
  "operators" in place
    ? allPages((page) => client.GET("/v1/admin/invitations", page), {})
    : allPages((page) => client.GET("/v1/invitations", { ...page, ...inAccount(place.account) }), {});

/** Mail is sent after the answer, so this waits to see what became of it. */
export function MailOutcome({ invitation: { id, email }, place }: { invitation: Invitation; place: Place }) {
  const query = useQuery({
    queryKey: ["invitation", id],
    queryFn: async () => (await list(place)).find((invitation) => invitation.id === id) ?? null,
    refetchInterval: ({ state }) => state.data?.mail === "sending" && POLL_MS,
  });
  return (
    <Loaded query={query}>
      {(invitation) => {
        if (!invitation) return <Notice>The invitation has been used or withdrawn.</Notice>;
        const cause = invitation.mail_error && `: ${plainly(invitation.mail_error)}`;
        if (invitation.mail === "failed")
          return (
            <Notice tone="bad">
              The invitation could not be sent to {email}
              {cause}
            </Notice>
          );
        if (invitation.mail === "sent") return <Notice>The invitation was sent to {email}.</Notice>;
        return (
          <Notice tone={cause ? "warn" : "info"}>
            Sending the invitation to {email}
            {cause ? `. A try has failed${cause}` : "…"}
          </Notice>
        );
      }}
    </Loaded>
  );
}

/** The last step of a dialog that invites. Where the installation sends mail, the link goes only there. */
export function Invited({
  invitation,
  place = {},
}: {
  invitation: Invitation & { url?: string | null };
  place?: Place;
}) {
  return (
    <Done>
      {invitation.url ? (
        <ShownOnce name="single-use link" secret={invitation.url} />
      ) : (
        <MailOutcome invitation={invitation} place={place} />
      )}
    </Done>
  );
}

export function MailStatus({ invitation: { mail, mail_error } }: { invitation: Invitation }) {
  if (!mail) return <span className="muted">Not mailed</span>;
  return (
    <>
      <Badge state={mail} />
      {mail_error && <p className="prose error">{plainly(mail_error)}</p>}
    </>
  );
}

/** Options for a list of invitations, which follows those that are still being mailed. */
export const PAGED_WHILE_SENDING = {
  ...PAGED,
  refetchInterval: ({ state }: { state: { data?: { pages: { data: Invitation[] }[] } } }) =>
    Boolean(state.data?.pages.some(({ data }) => data.some(({ mail }) => mail === "sending"))) && POLL_MS,
};
