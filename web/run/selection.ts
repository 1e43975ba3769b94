import { useEffect, useState } from "react";
import { useLocation } from "wouter";

/** Browsers limit how often a page may rewrite its URL, and a held key or a dragged slider would exceed the limit. */
const URL_DEBOUNCE_MS = 120;

/** Returns the selected action and its setter. The selection changes at once, and the URL update is debounced. */
export function useSelection(
  selectedInUrl: number,
  pathTo: (sequence: number) => string,
): [number, (sequence: number) => void] {
  const [, navigate] = useLocation();
  const [pending, setPending] = useState<number | null>(null);
  const path = pending === null ? null : pathTo(pending);
  useEffect(() => {
    if (path === null) return;
    const timer = setTimeout(() => {
      navigate(path, { replace: true });
      setPending(null);
    }, URL_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [path, navigate]);
  return [pending ?? selectedInUrl, setPending];
}
