import { useLayoutEffect } from "react";
import type { RouterOptions } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";

/** How far each page was scrolled when a link was followed from it. */
const scrolledTo = new Map<string, number>();

/**
 * Keeps the site's paths in the URL's fragment. A link to a path that the file lacks gets no `href` and does nothing,
 * so the site's components need not know which pages a report has.
 */
export function fileRouter(hasPage: (path: string) => boolean): RouterOptions {
  const hrefOf = (to: string) => (hasPage(pathOf(to)) ? `#${pathOf(to)}` : undefined);
  // The library's own function would move a path's query out of the fragment, where it would outlast the page.
  const navigate = (to: string, { replace = false } = {}) => {
    const href = hrefOf(to);
    if (!href) return;
    scrolledTo.set(pageOf(location.hash), scrollY).delete(pageOf(to));
    if (replace) location.replace(href);
    else location.assign(href);
  };
  return { hook: () => [useHashLocation()[0], navigate], hrefs: hrefOf as (to: string) => string };
}

/** Shows a page from its top after a link, and from where it was left after Back. */
export function useScrollMemory(page: string): void {
  useLayoutEffect(() => void scrollTo(0, scrolledTo.get(page) ?? 0), [page]);
}

/** The actions of a run are all one page, whichever fix led there. */
export function pageOf(path: string): string {
  return pathOf(path).replace(/(?:\/actions\/\d+)?(?:\?fix=\d+)?$/, "");
}

function pathOf(href: string): string {
  return href.replace(/^#/, "") || "/";
}
