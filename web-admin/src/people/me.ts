import { createContext, use } from "react";
import type { Schemas } from "@/api/types";

export const MeContext = createContext<Schemas["Me"] | null>(null);

export function useMe() {
  const me = use(MeContext);
  if (!me) throw new Error("`useMe` is only for views behind the sign-in.");
  return me;
}
