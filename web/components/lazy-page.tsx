import { type ComponentType, useEffect, useState } from "react";
import { useErrorBoundary } from "react-error-boundary";
import { Loading } from "./loaded.tsx";

/**
 * Loads a page's code on first use, which keeps the first page small. React's own `lazy` holds its fallback on the screen
 * for 300 ms, which is longer than a local lab takes to send the code.
 */
export function lazyPage<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  let loaded: ComponentType<Props> | undefined;
  // biome-ignore lint/correctness/noComponentHookFactories: it is called once for each page, as its module loads
  return function LazyPage(props: Props) {
    const [Page, setPage] = useState(() => loaded);
    const { showBoundary } = useErrorBoundary();
    useEffect(() => {
      load().then((page) => {
        loaded = page;
        setPage(() => page);
      }, showBoundary);
    }, [showBoundary]);
    return Page ? <Page {...props} /> : <Loading />;
  };
}
