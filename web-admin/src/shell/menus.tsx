import * as Menu from "@radix-ui/react-dropdown-menu";
import { Check, ChevronsUpDown, CircleUser } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { client } from "@/api/client";
import { explain } from "@/api/error";
import { signedIn } from "@/api/session";
import { inWords } from "@/lib/format";
import { fromRoot } from "@/lib/location";
import { theme, THEMES, TIME_ZONES, timeZone } from "@/lib/preferences";
import { type Store, useStore } from "@/lib/store";
import logo from "@/logo.svg";
import { useMe } from "@/people/me";
import { toast } from "@/ui/Toast";

function Dropdown({ icon, label, children }: { icon: ReactNode; label: string; children: ReactNode }) {
  return (
    // A modal menu would add a style element, which the Content-Security-Policy forbids.
    <Menu.Root modal={false}>
      <Menu.Trigger className="menu-trigger">
        {icon}
        <span>{label}</span>
        <ChevronsUpDown />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" align="start" sideOffset={4}>
          {children}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

function LinkItem({ to, children }: { to: string; children: ReactNode }) {
  return (
    <Menu.Item asChild>
      <Link href={fromRoot(to)}>{children}</Link>
    </Menu.Item>
  );
}

export function AccountMenu({ place }: { place: string }) {
  const me = useMe();
  return (
    <Dropdown icon={<img src={logo} alt="" />} label={place}>
      <Menu.Label>Switch to</Menu.Label>
      {me.operator && <LinkItem to="/operator">Operator console</LinkItem>}
      {me.accounts
        .filter((account) => !account.deleted_at)
        .map(({ id, name, role }) => (
          <LinkItem key={id} to={`/accounts/${id}`}>
            {name}
            <small>{inWords(role)}</small>
          </LinkItem>
        ))}
    </Dropdown>
  );
}

function Preference<T extends string>({
  label,
  store,
  choices,
}: {
  label: string;
  store: Store<T>;
  choices: readonly T[];
}) {
  return (
    <Menu.RadioGroup value={useStore(store)}>
      <Menu.Label>{label}</Menu.Label>
      {choices.map((choice) => (
        <Menu.RadioItem key={choice} value={choice} onSelect={() => store.set(choice)}>
          {inWords(choice)}
          <Menu.ItemIndicator asChild>
            <Check />
          </Menu.ItemIndicator>
        </Menu.RadioItem>
      ))}
    </Menu.RadioGroup>
  );
}

function signOut() {
  client.DELETE("/v1/sessions/current").then(
    () => signedIn.set(false),
    (error) => toast(explain(error)),
  );
}

export function UserMenu() {
  return (
    <Dropdown icon={<CircleUser />} label={useMe().email}>
      <Preference label="Theme" store={theme} choices={THEMES} />
      <Preference label="Times" store={timeZone} choices={TIME_ZONES} />
      <Menu.Separator />
      <LinkItem to="/profile">Password and security</LinkItem>
      <Menu.Item onSelect={signOut}>Sign out</Menu.Item>
    </Dropdown>
  );
}
