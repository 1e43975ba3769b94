import type { Context } from "../env.ts";
import { API_HEADERS } from "../http/headers.ts";

/**
 * Answers an MCP client that tries to register for OAuth, which it does once its key is refused and it has found no
 * metadata. The reply has OAuth's shape and not the lab's, so that the client shows its text.
 */
export async function refuseRegistration(c: Context): Promise<Response> {
  const error_description =
    "The API key is missing, wrong or revoked, and this lab has no OAuth. Create a key on its site, under Account, and send it in the Authorization header.";
  return c.body(JSON.stringify({ error: "invalid_request", error_description }), 400, API_HEADERS);
}
