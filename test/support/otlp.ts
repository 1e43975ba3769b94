import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

export const spansIn = ({ resourceSpans }) => resourceSpans[0].scopeSpans[0].spans;

export const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** An OTLP receiver on loopback. `answer` gives the status, body and headers of the nth reply. */
export async function receiver(answer = (_nth) => [200, ""]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    const [status, body, headers] = answer(requests.length);
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.unref();
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
