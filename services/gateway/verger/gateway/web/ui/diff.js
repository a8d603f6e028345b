import { h } from "./dom.js";

const TAGS = { "+": "ins", "-": "del", "@": "small" };

/** `lines` are marked as in a unified diff. */
export const diffFigure = (caption, lines) =>
  h("figure.diff", h("figcaption", caption), h("pre", lines.map((line) => h(TAGS[line[0]] ?? "span", line))));
