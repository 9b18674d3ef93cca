import { useState } from "react";
import { api, client, dataOf } from "@/api/client";
import { ApiError } from "@/api/error";
import { beginSession } from "@/api/session";
import { accountInUrl } from "@/lib/location";
import { ActionButton } from "@/ui/ActionButton";
import { revealLink } from "@/ui/Copyable";
import { Done, FormDialog } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input, PasswordInput } from "@/ui/fields";
import { Form } from "@/ui/Form";
import { Doorway } from "./Doorway";
import { beginSignOn } from "./SignOn";

export function SignIn() {
  const [needsCode, setNeedsCode] = useState(false);
  const ways = api.useQuery("get", "/v1/sessions/options").data;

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
        <PasswordInput name="password" label="Password" autoComplete="current-password" required />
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
      {ways?.sso && <ActionButton action={() => beginSignOn()}>Sign in with single sign-on</ActionButton>}
      <FormDialog
        opener="Use your account’s own sign-on"
        look="link"
        title="Your account’s single sign-on"
        submitLabel="Continue"
        done="Leaving for the identity provider."
        submit={(entries) =>
          beginSignOn(/acct_\w+/.exec(entries.text("account_id"))?.[0] ?? entries.text("account_id"))
        }
      >
        <Input
          name="account_id"
          label="Account"
          hint="Its id, or a link to it. An admin can tell you."
          initial={accountInUrl()}
          required
        />
      </FormDialog>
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
        {ways?.signup && (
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
        )}
      </div>
    </Doorway>
  );
}
