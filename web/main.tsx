import { LabOrigin } from "./commands/command.tsx";
import "./no-eval.ts";
import "./styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "./api.ts";
import { App } from "./app.tsx";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <LabOrigin value={location.origin}>
        <App />
      </LabOrigin>
    </QueryClientProvider>
  </StrictMode>,
);
