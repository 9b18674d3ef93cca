import { useState } from "react";
import { client, dataOf } from "@/api/client";
import { ApiError } from "@/api/error";
import { beginSession } from "@/api/session";
import { revealLink } from "@/ui/Copyable";
import { Done, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Form } from "@/ui/Form";
import { Doorway } from "./Doorway";

export function SignIn() {
  const [needsCode, setNeedsCode] = useState(false);

  async function signIn(entries: Entries) {
    const body = { email: entries.text("email"), password: entries.text("password"), code: entries.optional("code") };
    try {
      beginSession(await dataOf(client.POST("/v1/sessions", { body })));
    } catch (error) {
      if (needsCode || !(error instanceof ApiError && error.problem.code === "totp_required")) throw error;
      setNeedsCode(true);
    }
  }

  return (
    <Doorway title="Sign in">
      <Form submitLabel="Sign in" submit={signIn}>
        <Input name="email" label="Email" type="email" autoComplete="username" required autoFocus />
        <Input name="password" label="Password" type="password" autoComplete="current-password" required />
        {needsCode && (
          <Input
            name="code"
            label="Code"
            hint="From your authenticator app, or a recovery code."
            autoComplete="one-time-code"
            required
            autoFocus
          />
        )}
      </Form>
      <div className="row spread">
        <FormDialog
          opener="Forgot your password?"
          look="link"
          title="Reset your password"
          submitLabel="Send a link"
          submit={(entries) => client.POST("/v1/password-resets", { body: { email: entries.text("email") } })}
          next={() => (
            <Done>
              <p>If that address has a user, a link is on its way.</p>
            </Done>
          )}
        >
          <Input name="email" label="Email" type="email" required />
        </FormDialog>
        <FormDialog
          opener="Sign up"
          look="link"
          title="Create an account"
          submitLabel="Sign up"
          next={revealLink}
          submit={(entries) =>
            dataOf(
              client.POST("/v1/signups", {
                body: { email: entries.text("email"), account_name: entries.text("account_name") },
              }),
            )
          }
        >
          <Input name="email" label="Email" type="email" required />
          <Input name="account_name" label="Account name" required />
        </FormDialog>
      </div>
    </Doorway>
  );
}
