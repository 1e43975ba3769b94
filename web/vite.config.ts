import react from "@vitejs/plugin-react";
import { defineConfig, type Rolldown } from "vite";
import { withoutApiDocs } from "./without-api-docs.ts";

/** The small modules that several pages use come together, which saves a request for each. */
const CHUNKS: Rolldown.CodeSplittingGroup[] = [
  { name: "index", tags: ["$initial"] },
  { name: "figures", test: /\/(figures|fix-wording|variation-wording)\.ts$/ },
  {
    name: "shared",
    test: /\/(core|scenarios|web\/components)\/|\/(action-link|agent-words|reveal|shortcut|unchecked)\.tsx?$/,
    minShareCount: 2,
  },
];

export default defineConfig({
  plugins: [react(), withoutApiDocs()],
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The Content-Security-Policy allows no data: URLs, so nothing is inlined.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    rolldownOptions: { output: { codeSplitting: { groups: CHUNKS } } },
  },
});
