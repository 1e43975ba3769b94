import type { z } from "zod";

/** The credentials that each kind of route takes. A token stands in for a key on one run. */
export const CREDENTIALS = {
  anyone: [],
  key: ["key"],
  session: ["session"],
  operator: ["session"],
  key_or_session: ["key", "session"],
  key_or_token: ["key", "token"],
  key_token_or_session: ["key", "token", "session"],
} as const;
export type Access = keyof typeof CREDENTIALS;
export type CredentialKind = "key" | "token" | "session";

export function takes(access: Access, kind: CredentialKind): boolean {
  return (CREDENTIALS[access] as readonly CredentialKind[]).includes(kind);
}

export interface Route {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  access: Access;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** A password may look like anything and is never stored, so the body is not scanned for credentials. */
  takesPassword?: true;
  /** The body's fields in which a fraction stays a number. They must never reach a trace, which can hold none. */
  fractionsIn?: readonly string[];
  /** The limit on the body, if it is not the usual one. */
  maxBodyBytes?: number;
  reply: z.ZodType;
}

export type BodyOf<R extends Route> = R extends { body: z.ZodType } ? z.infer<R["body"]> : never;
export type QueryOf<R extends Route> = R extends { query: z.ZodType } ? z.infer<R["query"]> : never;
export type ReplyOf<R extends Route> = z.infer<R["reply"]>;

/** The names of a path's parameters, such as `id` in `/keys/{id}`. */
export function pathParameters(path: string): string[] {
  return path.match(/(?<=\{)\w+(?=\})/g) ?? [];
}
