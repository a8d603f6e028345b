import { go, href } from "../ui/route.js";
import { dispatch, EVERY_VAULT, onEvents, holdEventsUntil } from "./events.js";
import { api, query, send } from "./http.js";

export const PALETTE = [
  "#4c8fd6", "#d9903b", "#46a37b", "#9277d1", "#d6655e", "#3aa6b4", "#b9a233", "#cf74a8",
];
export const NEUTRAL = "#94958f";

export const vaultUrl = (id) => `/api/vaults/${encodeURIComponent(id)}`;

/** One vault's routes, links and events. Views hold this, so a late reply never lands in another. */
export class Vault {
  #folders = [];

  constructor(id, schema) {
    Object.assign(this, { id, schema, url: vaultUrl(id) });
  }

  get(path, params) {
    return api.get(this.url + path, params);
  }

  /** With `etag`, the server refuses the write if the note is no longer that version. */
  post(path, body, etag) {
    return this.#write(api.post(this.url + path, body, etag && { "If-Match": etag }));
  }

  async read(path) {
    const { data, etag } = await send("GET", `${this.url}/note`, { params: { path } });
    return { ...data, etag };
  }

  async readRendered(path) {
    const [text, { html }] = await Promise.all([this.read(path), this.get("/render", { path, lines: true })]);
    return { ...text, html };
  }

  async save(path, content, etag) {
    const request = { params: { path }, body: { content }, headers: { "If-Match": etag } };
    return (await this.#write(send("PUT", `${this.url}/note`, request))).data;
  }

  delete(path, etag) {
    return this.#write(api.delete(`${this.url}/note`, { params: { path }, headers: { "If-Match": etag } }));
  }

  async upload(path, file) {
    return (await this.#write(send("PUT", `${this.url}/attachment`, { params: { path }, body: file }))).data;
  }

  attachmentUrl(path) {
    return `${this.url}/attachment${query({ path })}`;
  }

  /** Await a write, then refresh the views, since the event stream may be down. */
  async #write(request) {
    const reply = await holdEventsUntil(request);
    dispatch({ type: "written", vault: this.id });
    return reply;
  }

  onChange(signal, handle) {
    onEvents(signal, (event) => event.vault === this.id || event.vault === EVERY_VAULT, handle);
  }

  href(tab, params) {
    return href({ tab, vault: this.id, ...params });
  }

  go(tab, params, options) {
    go({ tab, vault: this.id, ...params }, options);
  }

  /** A folder keeps the colour that it was first shown in. */
  colorOfFolder(folder) {
    if (!this.#folders.includes(folder)) this.#folders.push(folder);
    return PALETTE[this.#folders.indexOf(folder) % PALETTE.length];
  }

  colorOf(type) {
    const types = Object.keys(this.schema.types);
    if (!type) return NEUTRAL;
    const declared = this.schema.types[type]?.color;
    if (declared && CSS.supports("color", declared)) return declared;
    const hash = () => [...type].reduce((sum, letter) => sum + letter.codePointAt(0), 0);
    return PALETTE[(types.includes(type) ? types.indexOf(type) : hash()) % PALETTE.length];
  }
}
