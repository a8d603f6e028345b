import { NEUTRAL, PALETTE } from "../api/vault.js";
import { nameOf } from "../ui/format.js";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Notes by type. Where most have none, those are told apart by their top folders. */
export async function loadLinks(vault, params) {
  const { nodes, edges, truncated } = await vault.get("/graph", params);
  const written = nodes.filter((node) => !node.ghost);
  const mostlyTyped = written.filter((node) => node.type).length >= written.length / 2;
  const topFolder = ({ id }) => (id.includes("/") ? id.split("/")[0] : "");

  function groupAndColor(node) {
    if (node.ghost) return { group: "not written yet", color: NEUTRAL };
    if (node.type || mostlyTyped || !topFolder(node)) return { group: node.type ?? "no type", color: vault.colorOf(node.type) };
    return { group: topFolder(node), color: vault.colorOfFolder(topFolder(node)) };
  }
  return {
    nodes: nodes.map((node) => ({ ...node, ...groupAndColor(node), key: `${node.ghost}:${node.id}`, note: node.ghost ? null : node.id })),
    edges,
    truncated,
  };
}

/** Who wrote what: each actor is linked to its runs, and each run or actor to its notes. */
export async function loadProvenance(vault) {
  const { edges: touches, truncated } = await vault.get("/provenance");
  const nodes = [];
  const places = new Map();
  const edges = new Map();

  function add(group, id, node) {
    const key = `${group}:${id}`;
    if (!places.has(key)) places.set(key, nodes.push({ key, group, [group]: id, ...node }) - 1);
    return places.get(key);
  }
  const link = (...pair) => edges.set(String(pair), pair);

  for (const { actor, run, path } of touches) {
    const writer = add("actor", actor, { title: actor, color: PALETTE[1] });
    const through = run ? add("run", run, { title: run.replace(/^[\d_]+/, "") || run, color: PALETTE[3] }) : writer;
    if (run) link(writer, through);
    link(through, add("note", path, { title: nameOf(path), color: PALETTE[0] }));
  }
  return { nodes, edges: [...edges.values()], truncated };
}

/** A graph made ready to draw. Nodes that `previous` showed start where they were. */
export function makeScene({ nodes, edges }, previous) {
  const neighbours = nodes.map(() => []);
  const links = edges.filter(([from, to]) => from !== to);
  for (const [from, to] of links) {
    neighbours[from].push(to);
    neighbours[to].push(from);
  }
  const ranked = [...nodes.keys()].sort((a, b) => neighbours[b].length - neighbours[a].length);
  const positions = new Float32Array(2 * nodes.length);
  ranked.forEach((node, rank) => {
    const was = previous?.places.get(nodes[node].key);
    const spiral = [Math.cos, Math.sin].map((wave) => 18 * Math.sqrt(rank + 0.5) * wave(rank * GOLDEN_ANGLE));
    positions.set(was === undefined ? spiral : previous.positions.subarray(2 * was, 2 * was + 2), 2 * node);
  });
  return {
    nodes,
    neighbours,
    ranked,
    positions,
    edges: Uint32Array.from(links.flat()),
    places: new Map(nodes.map(({ key }, at) => [key, at])),
    radii: neighbours.map(({ length }) => Math.min(32, 3 + 1.6 * Math.sqrt(length))),
    settled: false,
  };
}
