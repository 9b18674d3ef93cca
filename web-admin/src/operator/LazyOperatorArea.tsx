import { useQuery } from "@tanstack/react-query";
import { Loaded } from "@/ui/states";

/** Most users are no operators, so they need not load these views. */
export function LazyOperatorArea() {
  const module = useQuery({
    queryKey: ["operator-area"],
    queryFn: () => import("./OperatorArea"),
    staleTime: "static",
  });
  return <Loaded query={module}>{({ OperatorArea }) => <OperatorArea />}</Loaded>;
}
