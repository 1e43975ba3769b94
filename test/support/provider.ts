import { once } from "node:events";
import { createServer } from "node:http";
import { text as readAll } from "node:stream/consumers";

/** With no shape that a scan for credentials would know. */
export const MODEL_KEY = "unshapedmodelkey";

export async function listen(handle) {
  const server = createServer(async (request, response) => {
    const answer = await handle(request, await readAll(request));
    const { status = 200, headers = {}, body } = answer;
    const type = typeof body === "string" ? "text/html" : "application/json";
    response.writeHead(status, { "Content-Type": type, ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    [Symbol.dispose]() {
      server.close().closeAllConnections();
    },
  };
}

export const call = (name, given = {}) => ({ name, json: typeof given === "string" ? given : JSON.stringify(given) });

/**
 * A model on loopback that speaks one provider's format, and refuses a history that the provider would refuse.
 * `script` gets each question of a run, and gives a turn for the wire's `write`, or an error with a status.
 */
export async function provider(
  wire,
  script,
  { key = MODEL_KEY, models = [], check = () => ({ calls: [call("ready")] }) } = {},
) {
  const asked = [];
  let calls = 0;
  const server = await listen(async ({ url, headers }, text) => {
    if (url === "/v1/models") return { body: { object: "list", data: models.map((id) => ({ id })) } };
    if (url !== wire.path) return { status: 404, body: { error: { message: "Not found." } } };
    if (wire.keyOf(headers) !== (key ?? undefined)) return wire.wrongKey(wire.keyOf(headers));

    const body = JSON.parse(text);
    const history = wire.read(body);
    const fault = findFault(wire, history);
    if (fault) return { status: 400, body: { error: { message: fault } } };
    const isCheck = history[0].text.includes("checks the connection");
    const question = { body, history, tools: wire.toolsOf(body), results: history.filter(isResult).length - 1 };
    if (!isCheck) asked.push(question);

    const turn = await (isCheck ? check : script)(question);
    if (turn.status) return turn;
    const made = (turn.calls ?? []).map((one) => ({ id: `id${String(++calls).padStart(7, "0")}`, ...one }));
    return { body: wire.write({ ...turn, calls: made }, `${body.model ?? "gemini-2.5-pro"}-dated`) };
  });
  return { ...server, asked };
}

const isResult = ({ role }) => role === "tool" || role === "user";

function findFault({ callId = /./ }, history) {
  const [calls, results] = ["call", "result"].map((field) => history.flatMap((entry) => entry[field] ?? []));
  if (String(calls) !== String(results)) return "Each tool call needs one result, in order.";
  if (calls.some((id) => !callId.test(id))) return "A tool call's id is not valid.";
  if (history.some(({ name }) => /[^\w-]/.test(name ?? ""))) return "A tool's name is not valid.";
  if (history.some(({ call, text }) => !call && !text)) return "A message is empty.";
  return isResult(history.at(-1)) ? null : "The last message must be a user's or a tool's.";
}
