import { h } from "./dom.js";
import { icon } from "./icons.js";

let lastFieldId = 0;

/** `kind` is `primary`, `quiet` or `danger`; `key` shows a shortcut. With `href` it is a link. */
export function button(label, { kind, icon: name, key, ...attributes } = {}) {
  const tag = attributes.href ? "a" : "button";
  return h(
    `${tag}.button${kind ? `.${kind}` : ""}`,
    { type: tag === "button" ? "button" : null, "aria-keyshortcuts": key, ...attributes },
    name && icon(name),
    label && h("span", label),
    key && h("kbd", { "aria-hidden": true }, key),
  );
}

export function iconButton(name, label, attributes) {
  const element = button(null, { kind: "quiet", icon: name, "aria-label": label, title: label, ...attributes });
  element.classList.add("square");
  return element;
}

/** A click handler that keeps its button disabled until the work is done. */
export const disableWhile = (work) => async ({ currentTarget }) => {
  currentTarget.disabled = true;
  try {
    await work();
  } finally {
    currentTarget.disabled = false;
  }
};

export function field(label, control, hint) {
  control.id ||= `field-${++lastFieldId}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h("div.field",
    h("label", { for: control.id }, label),
    control,
    hint && h("p.hint", { id: `${control.id}-hint` }, hint));
}

export const input = (attributes) =>
  h("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/** Suggest values for an input. Returns the `<datalist>`, to be placed beside it. */
export function datalist(control, values) {
  const list = h("datalist", { id: `values-${++lastFieldId}` }, values.map((value) => h("option", { value })));
  control.setAttribute("list", list.id);
  return list;
}

/** Options are values, or `[value, label]` pairs. */
export function select(options, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h("select", attributes, pairs.map(([value, label]) => h("option", { value }, label)));
}

/** A checkbox, or with `type: "radio"` a radio button. */
export const choice = (label, attributes, hint) =>
  h("label.choice",
    h("input", { type: "checkbox", ...attributes }),
    h("span", label, hint && h("small", hint)));

export const group = (legend, ...children) => h("fieldset", h("legend", legend), children);

export const dot = (color) => h("span.dot", { style: { color } });

export const typeTag = (vault, type) => type && h("span.tag", dot(vault.colorOf(type)), type);

/** Tags for a note that agents cannot see, or that is retired. */
export const marks = ({ hidden, retired }) => [
  retired && h("span.tag.warning", "Retired"),
  hidden && h("span.tag.private", icon("hidden"), "Hidden from agents"),
];

/** The same marks, small enough for a row in a list. */
export const rowMarks = ({ hidden, retired, status, marks: fromSearch = [] }) => [
  fromSearch.length ? h("small.caution", { title: fromSearch.join("; ") }, fromSearch[0].split(" by ")[0]) : (retired || status) && h("small", retired ? "retired" : status),
  hidden && h("small.private", { role: "img", "aria-label": "Hidden from agents", title: "Hidden from agents" }, icon("hidden")),
];

/** Show the parts of a message that are between backticks as code. */
export const withCodeSpans = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export const banner = (tone, content, ...actions) =>
  h(`div.banner.${tone}`, { role: tone === "error" ? "alert" : "status" },
    icon(tone === "good" ? "check" : "warning"),
    h("div.banner-text", content),
    actions);

export const empty = (name, title, text, ...actions) =>
  h("div.empty", h("div.empty-mark", icon(name)), h("h2", title), h("p", text), h("div.actions", actions));

export const segments = (label, links) =>
  h("nav.segments", { "aria-label": label },
    links.map(([text, href, current]) => h("a", { href, "aria-current": current ? "page" : null }, text)));

export const page = (title, lead, actions, ...content) =>
  h("div.page",
    h("div.page-body",
      h("header.page-head", h("div", h("h1", title), h("p", lead)), h("div.actions", actions)),
      content));

export const table = (headings, rows) =>
  h("table.table",
    h("thead", h("tr", headings.map((text) => h("th", { scope: "col" }, text)))),
    h("tbody", rows.map(({ cells, ...attributes }) =>
      h("tr", attributes, cells.map((cell, at) => h("td", { "data-label": headings[at] }, cell))))));
