import { canWrite } from "../api/session.js";
import { createNote } from "../notes/create.js";
import { vaultItems } from "../shell/navigation.js";
import { button, dot, empty, iconButton, segments } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { count, nameOf } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { withMenu } from "../ui/menu.js";
import { pickNote } from "../ui/pick-note.js";
import { region } from "../ui/region.js";
import { route } from "../ui/route.js";
import { GraphCanvas } from "./canvas.js";
import { loadLinks, loadProvenance } from "./scene.js";

const BEST_LINKED = 1000;
const EVERY_NOTE = 20_000;
const LEGEND_ITEMS = 10;

export function mount(root, { vault, signal }) {
  const tools = h("header.graph-tools");
  const caption = h("div.graph-caption");
  const card = h("div.graph-card", { "aria-live": "polite" });
  const canvas = new GraphCanvas(signal, (node) => fill(card, node && nodeCard(vault, node)));
  let scope;
  let drawn;
  fill(root, h("div.graph", canvas.element, tools, caption, card,
    h("div.graph-zoom",
      iconButton("plus", "Zoom in", { onclick: () => canvas.zoom(1.5) }),
      iconButton("minus", "Zoom out", { onclick: () => canvas.zoom(1 / 1.5) }),
      iconButton("fit", "Fit to the screen", { onclick: () => canvas.fit() }))));

  const refresh = region(caption, async () => ({ scope, ...(await load(vault, scope)) }), (graph) => {
    if (signal.aborted) return null;
    canvas.show(graph, drawn !== scope);
    drawn = scope;
    canvas.element.ariaLabel = `Graph of ${count(graph.nodes.length, "node")} and ${count(graph.edges.length, "link")}`;
    return graph.nodes.length ? legend(vault, graph) : empty("graph", "Nothing to draw yet", "Notes appear here as they are written, joined by their [[links]].");
  });
  vault.onChange(signal, refresh);

  return ({ scope: name, note, depth = "1" }) => {
    if (JSON.stringify(scope) === JSON.stringify({ name, note, depth })) return;
    scope = { name, note, depth };
    fill(card);
    fill(tools, scopePicker(vault, scope),
      note && segments("Depth", ["1", "2", "3"].map((steps) =>
        [count(Number(steps), "step"), vault.href("graph", { ...route(), depth: steps }), steps === depth])));
    refresh();
  };
}

function load(vault, { name, note, depth }) {
  if (name === "provenance") return loadProvenance(vault);
  return loadLinks(vault, { path: note, depth, limit: name === "all" ? EVERY_NOTE : BEST_LINKED });
}

function scopePicker(vault, { name, note }) {
  const provenance = name === "provenance";
  const whole = name === "all";
  const label = provenance ? "Provenance" : note ? `Around ${nameOf(note)}` : whole ? "Whole vault" : "Best-linked notes";
  async function around() {
    const picked = await pickNote(vault, "Show the notes around…");
    if (picked) vault.go("graph", { note: picked });
  }
  const opener = button(label, { icon: "graph", "aria-label": `Scope: ${label}` });
  opener.append(icon("down"));
  return withMenu(opener, () => [
    { label: "Best-linked notes", href: vault.href("graph"), current: !provenance && !note && !whole },
    { label: "Whole vault", href: vault.href("graph", { scope: "all" }), current: !note && whole },
    { label: "Around one note…", run: around, current: !provenance && Boolean(note) },
    { label: "Provenance: who wrote what", href: vault.href("graph", { scope: "provenance" }), current: provenance },
    "-",
    ...vaultItems("graph", vault.id),
  ]);
}

function legend(vault, { nodes, edges, truncated, scope }) {
  const groups = [...Map.groupBy(nodes, (node) => node.group)].sort((a, b) => b[1].length - a[1].length);
  return h("div.graph-legend",
    h("ul", { "aria-label": "Legend" }, groups.slice(0, LEGEND_ITEMS).map(([group, [{ color, ghost }]]) =>
      h(ghost ? "li.ghost" : "li", dot(color), group))),
    h("p.hint", `${count(nodes.length, "node")}, ${count(edges.length, "link")}`,
      truncated && (scope.name
        ? " · the rest are left out"
        : [" · the best linked · ", h("a", { href: vault.href("graph", { ...route(), scope: "all" }) }, "Show all")])));
}

function nodeCard(vault, { title, group, color, note, ghost, actor, run }) {
  return h("section.card", { "aria-label": "Selected node" },
    h("span.tag", dot(color), group),
    h("h2", title),
    h("div.actions",
      note && [
        button("Open note", { kind: "primary", href: vault.href("notes", { note }) }),
        button("Neighbourhood", { href: vault.href("graph", { note }) }),
      ],
      ghost && canWrite() && button("Create this note", { kind: "primary", onclick: () => createNote(vault, { name: title }) }),
      actor && button("See its activity", { href: vault.href("activity", { actor }) }),
      run && canWrite() && button("Open the run", { href: vault.href("runs", { run }) })));
}
