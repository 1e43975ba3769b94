import "../no-eval.ts";
import "../styles/index.css";
import "./report.css";
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { CONTENTS_ID, type ReportFile } from "../../core/protocol/report-file.ts";
import { ErrorNote } from "../components/loaded.tsx";
import { ReportApp } from "./app.tsx";
import { unpack } from "./unpack.ts";

// By default a query waits while the browser is offline, and these only read the file.
const queries = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, staleTime: Infinity },
    mutations: { networkMode: "always" },
  },
});

const content = await unpack<ReportFile>(CONTENTS_ID).then(
  (file) => <ReportApp file={file} />,
  (error: Error) => (
    <main>
      <ErrorNote error={error} />
    </main>
  ),
);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>{content}</QueryClientProvider>
  </StrictMode>,
);
