import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { useErrorBoundary } from "react-error-boundary";
import { Loading } from "./loaded.tsx";

interface OnDemand<Props> {
  (props: Props): ReactNode;
  /** Fetches the code before the component is shown. A failure is reported when it is shown. */
  preload(): void;
}

/**
 * Loads a component's code on first use, which keeps the first page small. React's own `lazy` holds its fallback on the
 * screen for 300 ms, which is longer than a local lab takes to send the code.
 */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): OnDemand<Props> {
  let loaded: ComponentType<Props> | undefined;
  const loadOnce = async () => (loaded ??= await load());
  // biome-ignore lint/correctness/noComponentHookFactories: it is called once for each component, as its module loads
  function LoadedOnDemand(props: Props): ReactNode {
    const [Component, setComponent] = useState(() => loaded);
    const { showBoundary } = useErrorBoundary();
    useEffect(() => void loadOnce().then((component) => setComponent(() => component), showBoundary), [showBoundary]);
    return Component ? <Component {...props} /> : <Loading />;
  }
  return Object.assign(LoadedOnDemand, { preload: () => void loadOnce().catch(() => {}) });
}
