import { encode } from "uqr";
import { client, dataOf } from "@/api/client";
import type { Schemas } from "@/api/types";
import { counted } from "@/lib/format";
import { Badge } from "@/ui/Badge";
import { Copyable, reveal } from "@/ui/Copyable";
import { FormDialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Card } from "@/ui/Page";
import { Notice } from "@/ui/states";
import { CurrentPassword } from "./CurrentPassword";
import { useMe } from "./me";

const FEW_CODES = 3;

const proof = (entries: Entries) => ({ body: { password: entries.text("password") } });

const revealCodes = ({ recovery_codes }: Schemas["RecoveryCodes"]) =>
  reveal("set of recovery codes", recovery_codes.join("\n"));

export function TwoStep() {
  const { totp, recovery_codes_left } = useMe();
  const codesLeft = recovery_codes_left ?? 0;
  const actions = (
    <>
      {totp && <RenewCodes left={codesLeft} />}
      <Switch isOn={totp} />
    </>
  );
  return (
    <Card title="Two-step sign-in" actions={actions}>
      <p className="padded muted">
        <Badge state={totp ? "active" : "off"} /> Asks for a code from an authenticator app (TOTP) at each sign-in.
      </p>
      {totp && (
        <Notice tone={codesLeft <= FEW_CODES ? "warn" : "info"}>
          You have {counted(codesLeft, "recovery code")} left.
        </Notice>
      )}
    </Card>
  );
}

/** One dialog does both, so that it stays open on the recovery codes once two-step sign-in is on. */
function Switch({ isOn }: { isOn: boolean }) {
  const submit = (entries: Entries) =>
    isOn
      ? client.POST("/v1/me/totp/disable", proof(entries)).then(() => null)
      : dataOf(client.POST("/v1/me/totp", proof(entries)));
  return (
    <FormDialog
      opener={isOn ? "Turn off" : "Turn on"}
      title="Two-step sign-in"
      submitLabel={isOn ? "Turn off" : "Continue"}
      danger={isOn}
      submit={submit}
      next={(enrolment) => enrolment && <Enrol {...enrolment} />}
      done="Two-step sign-in is off."
    >
      {isOn && <p>Your password alone will sign you in. Your app’s codes and your recovery codes stop working.</p>}
      <CurrentPassword />
    </FormDialog>
  );
}

function RenewCodes({ left }: { left: number }) {
  return (
    <FormDialog
      opener="New recovery codes"
      title="Make new recovery codes"
      submitLabel="Make them"
      submit={(entries) => dataOf(client.POST("/v1/me/totp/recovery-codes", proof(entries)))}
      next={revealCodes}
    >
      <p>They replace the {counted(left, "code")} that you have left.</p>
      <CurrentPassword />
    </FormDialog>
  );
}

function Enrol({ secret, uri }: Schemas["Enrolment"]) {
  return (
    <Step
      submitLabel="Confirm"
      submit={(entries) => dataOf(client.POST("/v1/me/totp/confirm", { body: { code: entries.text("code") } }))}
      next={revealCodes}
    >
      <p>Scan this with your authenticator app, or type the key into it.</p>
      <QrCode text={uri} />
      <div className="well">
        <Copyable name="key" text={secret} />
      </div>
      <Input name="code" label="Code" autoComplete="one-time-code" inputMode="numeric" required autoFocus />
    </Step>
  );
}

function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 3 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg className="qr" role="img" aria-label="QR code" viewBox={`0 0 ${size} ${size}`}>
      <path d={squares.join("")} />
    </svg>
  );
}
