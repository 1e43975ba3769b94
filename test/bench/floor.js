import { DurableObject } from "cloudflare:workers";

/** The least that an action could cost: a bare Worker that calls an object that writes one row. */
export class Episode extends DurableObject {
  create() {
    this.ctx.storage.sql.exec("CREATE TABLE rows (id INTEGER PRIMARY KEY, body TEXT)");
  }

  write(body) {
    this.ctx.storage.sql.exec("INSERT INTO rows (body) VALUES (?)", body);
  }
}

export default {
  async fetch(request, env) {
    const [name, verb] = new URL(request.url).pathname.split("/").slice(-2);
    const episode = env.EPISODES.getByName(name);
    await (verb === "create" ? episode.create() : episode.write(await request.text()));
    return Response.json({ ok: true });
  },
};
