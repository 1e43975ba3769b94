import { defineConfig } from "drizzle-kit";

export default defineConfig({ dialect: "sqlite", schema: "store/schema.ts", out: "migrations/sql" });
