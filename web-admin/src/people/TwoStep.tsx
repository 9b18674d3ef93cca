import { encode } from "uqr";
import { client, dataOf } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Badge } from "@/ui/Badge";
import { Copyable, reveal } from "@/ui/Copyable";
import { Dialog, Step } from "@/ui/Dialog";
import type { Entries } from "@/ui/Entries";
import { Input } from "@/ui/fields";
import { Card } from "@/ui/Page";
import { CurrentPassword } from "./CurrentPassword";

export function TwoStep({ isOn }: { isOn: boolean }) {
  async function begin(entries: Entries) {
    const proof = { body: { password: entries.text("password") } };
    return isOn
      ? client.POST("/v1/me/totp/disable", proof).then(() => null)
      : dataOf(client.POST("/v1/me/totp", proof));
  }
  const dialog = (
    <Dialog opener={isOn ? "Turn off" : "Turn on"} title="Two-step sign-in">
      <Step submitLabel="Continue" submit={begin} next={(enrolment) => enrolment && <Enrol {...enrolment} />}>
        <CurrentPassword />
      </Step>
    </Dialog>
  );
  return (
    <Card title="Two-step sign-in" actions={dialog}>
      <p className="padded muted">
        <Badge state={isOn ? "active" : "off"} /> Asks for a code from an authenticator app (TOTP) at each sign-in.
      </p>
    </Card>
  );
}

function Enrol({ secret, uri }: Schemas["Enrolment"]) {
  return (
    <Step
      submitLabel="Confirm"
      submit={(entries) => dataOf(client.POST("/v1/me/totp/confirm", { body: { code: entries.text("code") } }))}
      next={({ recovery_codes }) => reveal("set of recovery codes", recovery_codes.join("\n"))}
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
