import { type RefObject, useEffect, useRef } from "react";

/**
 * Returns a ref for a list, and scrolls that list to keep item `selected` (counted from 1) in view. Focus and the
 * page's scroll position follow only if the focus was already inside the list.
 */
export function useScrollToSelected(selected: number): RefObject<HTMLOListElement | null> {
  const ref = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const list = ref.current;
    const item = list?.children[selected - 1];
    if (!list || !(item instanceof HTMLElement)) return;
    const top = item.offsetTop - list.scrollTop;
    // The list may extend below the window. Only its visible part counts, unless that is too short for two items.
    const visibleHeight = Math.min(list.clientHeight, innerHeight - list.getBoundingClientRect().top);
    const height = visibleHeight > 2 * item.offsetHeight ? visibleHeight : list.clientHeight;
    if (top < 0 || top + item.offsetHeight > height)
      list.scrollTop = item.offsetTop - Math.max(0, (height - item.offsetHeight) / 2);
    if (!list.contains(document.activeElement)) return;
    item.querySelector("a")?.focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
  }, [selected]);
  return ref;
}
