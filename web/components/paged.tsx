import { type QueryKey, useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Loaded } from "./loaded.tsx";

interface Props<Page, Item> {
  queryKey: QueryKey;
  load(cursor: string | undefined): Promise<Page>;
  itemsOf(page: Page): Item[];
  /** What the reader should know about the list as a whole, from its first page. */
  warningOf?(page: Page): string | null;
  empty: ReactNode;
  /** Loads the pages that are shown again at this interval. */
  refreshMs?: number;
  children(items: Item[]): ReactNode;
}

/** Shows a paginated list with its loading, error and empty states, and a button that loads the next page. */
export function Paged<Page extends { next_cursor: string | null }, Item>(props: Props<Page, Item>): ReactNode {
  const query = useInfiniteQuery({
    queryKey: props.queryKey,
    queryFn: ({ pageParam }) => props.load(pageParam),
    refetchInterval: props.refreshMs,
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
  });
  const items = query.data?.pages.flatMap(props.itemsOf) ?? [];
  const [first] = query.data?.pages ?? [];
  const warning = first && props.warningOf?.(first);
  return (
    <>
      {warning && <output>{warning}</output>}
      <Loaded query={query}>
        {() => (items.length > 0 || query.hasNextPage ? props.children(items) : props.empty)}
      </Loaded>
      {query.hasNextPage && (
        <button type="button" disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Show older
        </button>
      )}
    </>
  );
}
