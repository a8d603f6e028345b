import { button, typeTag } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, filterWord, folderOf, nameOf, withoutBrackets } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { offerToCreate } from "./prose.js";

const FIRST_LINKS = 12;
const SHOWN_AS_TAGS = ["type", "status"];

/** A note's title, type, properties and warnings. */
export function noteHead(vault, { note, meta }, heading = "h1") {
  const properties = Object.entries(meta.frontmatter)
    .map(([key, value]) => [key, [value].flat().filter(Boolean)])
    .filter(([key, values]) => values.length && !SHOWN_AS_TAGS.includes(key));
  return h("header.note-head",
    h("div.tags", typeTag(vault, note.type), note.status && h("span.tag", note.status)),
    h(`${heading}.note-title`, { dir: "auto" }, note.title),
    properties.length && h("dl.properties", { "aria-label": "Properties" },
      properties.map(([key, values]) => [h("dt", key), h("dd", values.map((value) => property(vault, note, key, value)))])),
    note.warnings.length && h("details.warnings",
      h("summary", icon("warning"), count(note.warnings.length, "schema warning")),
      h("ul", note.warnings.map((warning) => h("li", warning)))));
}

function property(vault, note, key, value) {
  if (key === "tags") return h("span", h("a", { href: vault.href("notes", { q: filterWord("tag", value.replace(/^#/, "")) }) }, value));
  const target = /^\[\[([^#|\]]+)[^\]]*\]\]$/.exec(value)?.[1];
  const path = target && note.links.find((link) => nameOf(link).toLowerCase() === nameOf(target).toLowerCase());
  if (path) return h("span", h("a", { href: vault.href("notes", { note: path }) }, withoutBrackets(value)));
  return h("span", value);
}

/** What links to a note, what it links to, and the notes that it asks for. */
export function connections(vault, { backlinks, links, unresolved }) {
  const noteLink = (path) =>
    h("a", { href: vault.href("notes", { note: path }), title: path }, h("span", nameOf(path)), h("small", h("span", folderOf(path).split("/").at(-1))));
  return h("aside.connections",
    linkList("Backlinks", backlinks, noteLink, "Nothing links here yet."),
    links.length && linkList("Links", links, noteLink),
    unresolved.length && linkList("Not written yet", unresolved, (name) => offerToCreate(h("a", h("span", name), icon("plus")), vault, name)));
}

function linkList(title, targets, draw, whenEmpty) {
  const rest = targets.slice(FIRST_LINKS);
  const more = button(`Show ${rest.length} more`, { kind: "quiet", onclick: () => more.replaceWith(...rest.map(draw)) });
  return h("section", { "aria-label": title },
    h("h2", title, targets.length && h("small", String(targets.length))),
    targets.length ? targets.slice(0, FIRST_LINKS).map(draw) : h("p.hint", whenEmpty),
    rest.length && more);
}
