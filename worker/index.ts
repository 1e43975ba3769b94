import { createApp } from "./app.ts";

export { Episode } from "../durable/episode.ts";

export default createApp();
