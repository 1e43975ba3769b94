import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { withoutApiDocs } from "../without-api-docs.ts";

// scripts/report-template.ts puts the output into one page.
export default defineConfig({
  plugins: [react(), withoutApiDocs()],
  resolve: { alias: [{ find: /^(\.\.\/)+api\.ts$/, replacement: "/no-lab.ts" }] },
  build: {
    write: false,
    cssCodeSplit: false,
    modulePreload: false,
    rolldownOptions: { input: "/main.tsx", output: { codeSplitting: false } },
  },
});
