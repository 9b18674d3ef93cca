import { useQuery } from "@tanstack/react-query";
import { Link, useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { client, dataOf } from "@/api/client";
import { beginSession, signedIn } from "@/api/session";
import type { Schemas } from "@/api/types";
import type { Entries } from "@/ui/Entries";
import { Input, PasswordInput } from "@/ui/fields";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/states";
import { Doorway } from "./Doorway";

const titleOf = (link: Schemas["Link"]) =>
  ({
    first_operator: "Create the first operator",
    operator: "Become an operator",
    invitation: `Join ${link.account_name} as ${link.role}`,
    password_reset: "Choose a new password",
    signup: `Create ${link.account_name}`,
  })[link.purpose];

export function LinkPage() {
  const token = useLocationProperty(() => location.hash.slice(1));
  const [, navigate] = useLocation();
  const link = useQuery({
    queryKey: ["link", token],
    queryFn: () => dataOf(client.POST("/v1/links/inspect", { body: { token } })),
    // A link works once, so asking again after it is used would only fail.
    staleTime: "static",
  });

  async function redeem(entries: Entries) {
    const credentials = { email: entries.text("email"), password: entries.text("password") };
    const user = await dataOf(client.POST("/v1/links/redeem", { body: { token, ...credentials } }));
    signedIn.set(false);
    // With TOTP on, the sign-in view has to ask for a code.
    if (!user.totp) beginSession(await dataOf(client.POST("/v1/sessions", { body: credentials })));
    navigate("/", { replace: true });
  }

  return (
    <Doorway title={link.data ? titleOf(link.data) : "Your link"}>
      <Loaded query={link}>
        {({ email, purpose }) => (
          <Form key={token} submitLabel="Continue" submit={redeem}>
            <Input
              name="email"
              label="Email"
              type="email"
              autoComplete="username"
              initial={email}
              readOnly={Boolean(email)}
              required
            />
            <PasswordInput
              name="password"
              label="Password"
              required
              hint={`At least 8 characters.${purpose === "password_reset" ? "" : " If you have one here already, enter that."}`}
            />
          </Form>
        )}
      </Loaded>
      {link.isError && <Link href="/">Go to the sign-in</Link>}
    </Doorway>
  );
}
