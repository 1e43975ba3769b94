import { type ReactNode, useMemo } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { Link, Router, useLocation } from "wouter";
import type { ReportFile } from "../../core/protocol/report-file.ts";
import { Time } from "../components/labels.tsx";
import { ErrorNote } from "../components/loaded.tsx";
import { CodeTitles } from "../trial-set/code-titles.ts";
import { AboutCard } from "./about.tsx";
import { fileRouter, pageOf, useScrollMemory } from "./navigation.ts";
import { type Pages, pagesOf } from "./pages.tsx";

export function ReportApp({ file }: { file: ReportFile }): ReactNode {
  const pages = useMemo(() => pagesOf(file), [file]);
  const router = useMemo(() => fileRouter((path) => pages.has(pageOf(path))), [pages]);
  const titles = useMemo(() => new Map(file.code_titles), [file]);
  return (
    <Router {...router}>
      <header className="masthead">
        <Link href="/" className="brand">
          TavernBench report
        </Link>
        <span className="muted">
          A read-only copy, made <Time at={file.made_at} />
        </span>
      </header>
      <main className="stack">
        <CodeTitles value={titles}>
          <CurrentPage pages={pages} />
        </CodeTitles>
        <AboutCard file={file} />
      </main>
    </Router>
  );
}

function CurrentPage({ pages }: { pages: Pages }): ReactNode {
  const [path] = useLocation();
  const page = pageOf(path);
  useScrollMemory(page);
  return (
    <ErrorBoundary key={page} fallbackRender={({ error }) => <ErrorNote error={error as Error} />}>
      {pages.get(page) ?? (
        <>
          <h1>This report has no such page</h1>
          <Link href="/">Go to its first page</Link>
        </>
      )}
    </ErrorBoundary>
  );
}
