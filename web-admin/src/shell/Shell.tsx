import { BookOpen, type LucideIcon, Menu } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { Link, useLocation } from "wouter";
import { basePath } from "@/lib/location";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { Crashed } from "./Crashed";
import { AccountMenu, UserMenu } from "./menus";

export interface NavItem {
  href: string;
  name: string;
  icon: LucideIcon;
}

interface Props {
  /** The account or area that the user is in. */
  place: string;
  navigation: Record<string, NavItem[]>;
  banner?: ReactNode;
  children: ReactNode;
}

export function Shell({ place, navigation, banner, children }: Props) {
  const [location] = useLocation();
  const [isUnfolded, setUnfolded] = useState(false);
  const main = useRef<HTMLElement>(null);
  const shown = useRef(location);
  useEffect(() => {
    scrollTo(0, 0);
    // A link in the old view took the focus away with it.
    if (location !== shown.current && document.activeElement === document.body)
      main.current?.focus({ preventScroll: true });
    shown.current = location;
  }, [location]);
  const isCurrent = (href: string) => location === href || location.startsWith(`${href}/`);
  return (
    <div className="shell">
      <aside data-unfolded={isUnfolded}>
        <button className="skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <div className="sidebar-top">
          <AccountMenu place={place} />
          <button
            className="icon unfold"
            aria-label="Menu"
            aria-expanded={isUnfolded}
            onClick={() => setUnfolded(!isUnfolded)}
          >
            <Menu />
          </button>
        </div>
        <nav aria-label="Main" onClick={() => setUnfolded(false)}>
          {Object.entries(navigation).map(([group, items]) => (
            <div key={group}>
              <p>{group}</p>
              {items.map(({ href, name, icon: Icon }) => (
                <Link key={href} href={href} aria-current={isCurrent(href) ? "page" : undefined}>
                  <Icon />
                  {name}
                </Link>
              ))}
            </div>
          ))}
          <a href={`${basePath}/docs`} target="_blank">
            <BookOpen />
            API reference
          </a>
        </nav>
        <UserMenu />
      </aside>
      <main ref={main} tabIndex={-1}>
        {banner}
        <ErrorBoundary FallbackComponent={Crashed} resetKeys={[location]}>
          {children}
        </ErrorBoundary>
      </main>
    </div>
  );
}

export function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="There is no such page">Or it is not open to your role.</Empty>
    </Page>
  );
}
