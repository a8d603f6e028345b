import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { folderOf, nameOf, plainText } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { region } from "../ui/region.js";
import { offerToCreate } from "./prose.js";

const FIRST_LINKS = 8;
const RELATED = 5;

/** The notes that link to a note, are like it, or are linked from it. `refresh` takes the note. */
export function connections(vault, path) {
  const element = h("aside.connections");
  let note;

  const noteLink = (target, line) =>
    h("a", { href: vault.href("notes", { note: target, line }), title: target },
      h("span", nameOf(target)), h("small", h("span", folderOf(target).split("/").at(-1))));
  const backlink = ({ path: source, line, text }) => h("div", noteLink(source, line), text && h("p.sentence", plainText(text)));
  const missingLink = (name) => offerToCreate(h("a", h("span", name), icon("plus")), vault, name);

  async function load() {
    const [{ backlinks, total }, { notes }] = await Promise.all([vault.get("/backlinks", { path }), vault.get("/related", { path, limit: RELATED })]);
    return { backlinks, total, related: notes.map((other) => other.path), links: note.links, unresolved: note.unresolved };
  }

  const refresh = region(element, load, ({ backlinks, total, related, links, unresolved }) => [
    linkList("Backlinks", backlinks, backlink, "Nothing links here yet.", total),
    related.length && linkList("Related", related, (target) => noteLink(target)),
    links.length && linkList("Links", links, (target) => noteLink(target)),
    unresolved.length && linkList("Not written yet", unresolved, missingLink),
  ], () => null);

  return {
    element,
    refresh(current) {
      note = current;
      return refresh();
    },
  };
}

function linkList(title, targets, draw, whenEmpty, total = targets.length) {
  const rest = targets.slice(FIRST_LINKS);
  const more = button(`Show ${rest.length} more`, { kind: "quiet", onclick: () => more.replaceWith(...rest.map(draw)) });
  return h("section", { "aria-label": title },
    h("h2", title, total && h("small", total.toLocaleString("en"))),
    targets.length ? targets.slice(0, FIRST_LINKS).map(draw) : h("p.hint", whenEmpty),
    rest.length && more);
}
