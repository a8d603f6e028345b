import { dot, input, rowMarks } from "../ui/controls.js";
import { debounce, h } from "../ui/dom.js";
import { folderOf, isPdf, plainText } from "../ui/format.js";
import { highlighted } from "../ui/highlight.js";
import { icon } from "../ui/icons.js";
import { arrowsThrough, onKeys } from "../ui/keys.js";
import { region } from "../ui/region.js";
import { route } from "../ui/route.js";

const PAUSE_MS = 120;
const NAMES = 5;
const TOKENS = 900;

/** Where a passage is: a line of a note, or a page of a PDF, which its heading names. */
export const passageHref = (vault, { path, line, heading }) =>
  vault.href("notes", isPdf(path) ? { note: path, page: /\d+/.exec(heading)?.[0] } : { note: path, line });

/** The lines that a passage must be read with, as one. */
export const introOf = ({ intro }) => intro.map((line) => plainText(line).trim()).join(" › ");

/** One box that finds notes by name, and answers a question with the passages that fit it. */
export function askBox(vault, signal) {
  const box = input({ type: "search", placeholder: "Find a note, or ask a question", "aria-label": "Find a note, or ask a question", maxlength: 900, enterkeyhint: "search" });
  const results = h("div.answers", { "aria-live": "polite" });
  const links = () => [...results.querySelectorAll("a")];
  let asked = "";
  let answered;

  async function load() {
    const q = asked;
    if (!q) return { q };
    const [{ notes }, { passages, notice }] = await Promise.all([vault.get("/suggest", { q, limit: NAMES }), vault.get("/recall", { q, tokens: TOKENS })]);
    return { q, notes, passages, notice };
  }

  const refresh = region(results, load, (found) => found.q && answers(vault, found));
  const ask = () => signal.aborted || vault.go("home", { ask: box.value.trim() }, { replace: Boolean(route().ask) || !box.value.trim() });

  box.addEventListener("input", debounce(ask, PAUSE_MS));
  box.addEventListener("keydown", async ({ key, isComposing }) => {
    if (key !== "Enter" || isComposing) return;
    ask();
    await answered;
    links()[0]?.focus();
  });
  onKeys(signal, { "/": () => box.focus() });

  return {
    element: h("div.ask", { role: "search", onkeydown: arrowsThrough(() => [box, ...links()]) }, h("div.search", icon("search"), box), results),
    follow(question = "") {
      if (question === asked) return;
      asked = question;
      if (document.activeElement !== box || !question) box.value = question;
      answered = refresh();
    },
  };
}

function answers(vault, { q, notes, passages, notice }) {
  if (!notes.length && !passages.length) return h("p.lead", notice ?? "Nothing in this vault matches. Try other words.");
  const byName = ({ path, title, type }) =>
    h("a.row", { href: vault.href("notes", { note: path }) },
      h("div.row-title", dot(vault.colorOf(type)), h("span", highlighted(title, q)), h("small.path", folderOf(path))));
  const passage = (found) =>
    h("a.row.passage", { href: passageHref(vault, found) },
      h("div.row-title",
        h("span", found.title, found.heading && h("small", ["", ...found.outerHeadings, found.heading].join(" › "))),
        rowMarks(found),
        found.date && h("small", found.date)),
      found.intro.length > 0 && h("p.one-line", { dir: "auto" }, introOf(found)),
      h("p", { dir: "auto" }, highlighted(plainText(found.text).trim().replace(`${found.date} — `, ""), q)));
  return [
    notes.length && section("Notes", notes.map(byName)),
    passages.length && section("Passages", passages.map(passage)),
  ];
}

/** A titled list of rows, with an optional link beside its title. */
export const section = (title, rows, link) =>
  h("section.home-section", { "aria-label": title }, h("header", h("h2", title), link), h("div.card", rows));
