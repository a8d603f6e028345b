import { canWrite } from "../api/session.js";
import { iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { capitalised, isPdf, nameOf } from "../ui/format.js";
import { createNote } from "./create.js";
import { pdfFrame } from "./pdf.js";

/** The only place where markup enters the page. `html` must be the server's sanitised rendering. */
export function prose(html, vault, notePath) {
  const element = h("div.prose", { dir: "auto" });
  element.innerHTML = html;
  // One that opens a paragraph would hold an empty line above an embed.
  for (const gap of element.querySelectorAll("p > wbr:only-child")) gap.remove();
  for (const link of element.querySelectorAll("a")) connectLink(link, vault, notePath);
  for (const embed of element.querySelectorAll("[data-embed]")) embed.append(embedSource(vault, embed.dataset.embed));
  for (const table of element.querySelectorAll("table")) {
    const scroller = h("div.scroller", { tabindex: 0 });
    table.replaceWith(scroller);
    scroller.append(table);
  }
  for (const pre of element.querySelectorAll("pre[data-language]")) labelCode(pre);
  for (const name of element.querySelectorAll("mi")) spaceFunctionName(name);
  for (const box of element.querySelectorAll("input")) box.ariaLabel = box.parentElement.textContent.trim().split("\n")[0] || "Task";
  for (const pdf of element.querySelectorAll("[data-pdf]")) embedPdf(pdf, vault);
  return element;
}

/** Name a block's language. Mermaid, Dataview and the like are not drawn, and the label says so. */
function labelCode(pre) {
  const { language, source } = pre.dataset;
  pre.before(h("p.code-label", source === undefined ? language : `${capitalised(language)} source, shown as written`));
}

/** Browsers put no space around a name such as `sin`, which would run into its argument. */
function spaceFunctionName(name) {
  if (/^[a-z]{2,}$/i.test(name.textContent)) (name.matches(":is(msub, msup, msubsup) > :first-child") ? name.parentElement : name).classList.add("function-name");
}

function embedPdf(element, vault) {
  const link = element.querySelector("a[href]");
  // A note's own HTML can also say `data-pdf`, so only this vault's files are framed.
  if (!link?.getAttribute("href").startsWith(`${vault.url}/attachment?`) || !isPdf(link.href)) return;
  element.prepend(pdfFrame(link.href, link.textContent, Number(element.dataset.pdf)) ?? "");
}

/** A note's body, less the opening heading that its title repeats. */
export function noteBody(vault, { note, html }) {
  const body = prose(html, vault, note.path);
  const first = body.firstElementChild;
  if (first?.matches("h1") && first.textContent.trim() === note.title) first.remove();
  return body;
}

function embedSource(vault, note) {
  const link = iconButton("open", `Open ${nameOf(note)}`, { href: vault.href("notes", { note }) });
  link.classList.add("embed-source");
  return link;
}

function connectLink(link, vault, notePath) {
  const { path, heading, unresolved } = link.dataset;
  const address = link.getAttribute("href");
  if (unresolved !== undefined) offerToCreate(link, vault, unresolved || link.textContent);
  else if (path || heading) link.href = vault.href("notes", { note: path || notePath, heading });
  else if (address?.startsWith("#")) link.addEventListener("click", (event) => jump(event, address.slice(1)));
  else if (address) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
}

export function offerToCreate(link, vault, name) {
  link.classList.add("unresolved");
  link.title = "This note is not written yet";
  if (!canWrite()) return link;
  link.href = vault.href("notes", { q: name });
  link.addEventListener("click", (event) => {
    event.preventDefault();
    createNote(vault, { name: name.split("/").at(-1) });
  });
  return link;
}

function jump(event, fragment) {
  event.preventDefault();
  scrollToHeading(event.target.closest(".prose"), new URLSearchParams(`id=${fragment}`).get("id"));
}

const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Scroll to a heading, to the last of `a#b`, or to the element with that id. */
export function scrollToHeading(container, heading) {
  const wanted = letters(heading.split("#").at(-1));
  [...container.querySelectorAll("h1, h2, h3, h4, h5, h6, [id]")]
    .find((element) => letters(element.id) === wanted || letters(element.textContent) === wanted)
    ?.scrollIntoView();
}

/** Scroll to the block that holds a line of the file, and mark it. */
export function scrollToLine(container, line) {
  const blocks = [...container.querySelectorAll("[data-line]:not(input, [data-embed] *)")];
  const block = blocks.findLast((element) => Number(element.dataset.line) <= line);
  block?.classList.add("found");
  block?.scrollIntoView({ block: "center" });
}

/** The headings of a rendered note, each with its depth below the highest. */
export function outlineOf(container) {
  const headings = [...container.querySelectorAll(".prose :is(h1, h2, h3, h4):not([data-embed] *)")];
  const top = Math.min(...headings.map(({ tagName }) => tagName[1]));
  return headings.map((heading) => ({ label: heading.textContent, depth: heading.tagName[1] - top, run: () => heading.scrollIntoView() }));
}
