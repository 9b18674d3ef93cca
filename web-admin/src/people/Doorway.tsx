import type { ReactNode } from "react";
import logo from "@/logo.svg";

/** The frame of the views that need no sign-in. */
export function Doorway({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="doorway">
      <title>{`${title} · Hookstead`}</title>
      <p className="brand">
        <img src={logo} alt="" />
        Hookstead
      </p>
      <div className="card padded stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
