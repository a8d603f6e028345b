import { marks, typeTag } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, nameOf, withoutBrackets } from "../ui/format.js";
import { icon } from "../ui/icons.js";

const SHOWN_AS_TAGS = ["type", "status"];

/** A note's title, type, properties and warnings. */
export function noteHead(vault, { note, meta }, heading = "h1") {
  const properties = Object.entries({ ...meta.frontmatter, tags: note.tags })
    .map(([key, value]) => [key, [value].flat().filter(Boolean)])
    .filter(([key, values]) => values.length && !SHOWN_AS_TAGS.includes(key));
  return h("header.note-head",
    h("div.tags", typeTag(vault, note.type), note.status && h("span.tag", note.status), marks(note)),
    h(`${heading}.note-title`, { dir: "auto" }, note.title),
    note.supersededBy?.length && h("p.caution", "Replaced by ",
      note.supersededBy.map((path, at) => [at && ", ", h("a", { href: vault.href("notes", { note: path }) }, nameOf(path))])),
    properties.length && h("dl.properties", { "aria-label": "Properties" },
      properties.map(([key, values]) => [h("dt", key), h("dd", values.map((value) => property(vault, note, key, value)))])),
    note.warnings.length && h("details.warnings",
      h("summary", icon("warning"), count(note.warnings.length, "warning")),
      h("ul", note.warnings.map((warning) => h("li", warning)))));
}

function property(vault, note, key, value) {
  if (key === "tags") return h("span", h("a", { href: vault.href("notes", { tag: value.replace(/^#/, "") }) }, value));
  const target = /^\[\[([^#|\]]+)[^\]]*\]\]$/.exec(value)?.[1];
  const path = target && note.links.find((link) => nameOf(link).toLowerCase() === nameOf(target).toLowerCase());
  if (path) return h("span", h("a", { href: vault.href("notes", { note: path }) }, withoutBrackets(value)));
  return h("span", value);
}
