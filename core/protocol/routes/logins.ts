import { z } from "zod";
import { ApiKey } from "../account.ts";
import { Login, LoginCode, LoginDecision, LoginProgress, LoginRequest, LoginStart, StartedLogin } from "../login.ts";
import type { Route } from "./route.ts";

const REQUESTS = "/api/v1/login-requests";

export const LOGIN_ROUTES = {
  startLogin: {
    method: "POST",
    path: REQUESTS,
    summary: "Ask for a login, and get the code that an account's owner approves it by",
    access: "anyone",
    body: LoginStart,
    reply: StartedLogin,
  },
  pollLogin: {
    method: "GET",
    path: `${REQUESTS}/{id}`,
    summary: "Tell whether a request for a login has been decided",
    access: "anyone",
    reply: LoginProgress,
  },
  findLoginRequest: {
    method: "POST",
    path: `${REQUESTS}/lookups`,
    summary: "Show what is asking for a login with this code",
    access: "session",
    body: LoginCode,
    reply: LoginRequest,
  },
  decideLogin: {
    method: "POST",
    path: `${REQUESTS}/decisions`,
    summary: "Approve or deny the request that has this code",
    access: "session",
    body: LoginDecision,
    reply: LoginProgress,
  },
  getLogin: {
    method: "GET",
    path: "/api/v1/login",
    summary: "Tell whose login this is",
    access: "key",
    reply: Login,
  },
  logOut: {
    method: "DELETE",
    path: "/api/v1/login",
    summary: "Revoke this login, and end its active runs unscored",
    access: "key",
    reply: z.object({ key: ApiKey }),
  },
} as const satisfies Record<string, Route>;
