// All of the page's state is in its address, so that any view can be linked to.
import { useEffect, useState } from "preact/hooks";

export interface Route {
  account: string;
  region: string;
  stack?: string;
  tab?: string;
  set?: string;
  page?: string;
}

function current(): Route {
  return {
    account: "000000000000",
    region: "us-east-1",
    ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
  };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = (): void => setRoute(current());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

/** A link to a route, in the current account and region unless `to` names others. */
export function linkTo(to: Partial<Route>): string {
  const { account, region } = current();
  return `#${new URLSearchParams({ account, region, ...to }).toString()}`;
}
