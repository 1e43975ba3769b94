import "./no-eval.ts";
import "./styles/base.css";
import "./styles/components.css";
import "./styles/home.css";
import "./styles/lists.css";
import "./styles/run.css";
import "./styles/study.css";
import "./styles/tavern.css";
import "./styles/trial-set.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "./api.ts";
import { App } from "./app.tsx";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
