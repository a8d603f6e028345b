const REPULSION = 130;
const LINK_LENGTH = 60;
// Past this many links a hub holds each more loosely, or its notes would pile up on it.
const CROWD = 20;
const GRAVITY = 0.045;
// A note with no links has nothing else to hold it near the rest.
const UNLINKED_GRAVITY = 0.085;
const FRICTION = 0.6;
// A cell this small for its distance pushes as one body (Barnes–Hut), which makes a step n log n.
const THETA_SQUARED = 1.1;
const MAX_DEPTH = 20;

/** A force layout over flat arrays: `positions` holds x, y for each node, and `edges` index pairs. */
export class Layout {
  /** `aspect` is the screen's width over its height, which the layout leans towards. */
  constructor(positions, edges, aspect) {
    this.stretch = Math.min(1.7, Math.max(0.6, aspect)) ** 0.75;
    this.positions = positions;
    this.edges = edges;
    this.velocities = new Float32Array(positions.length);
    this.degrees = new Uint32Array(positions.length / 2);
    this.order = Uint32Array.from(this.degrees.keys());
    for (const node of edges) this.degrees[node]++;
  }

  step(heat) {
    const { positions, velocities } = this;
    const reach = positions.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
    const root = this.#cell(0, this.order.length, 0, 0, reach, 0);
    for (const node of this.order) this.#repel(node, root, heat);
    this.#pull(heat);
    for (let i = 0; i < positions.length; i++) {
      const gravity = (this.degrees[i >> 1] ? GRAVITY : UNLINKED_GRAVITY) * (i & 1 ? this.stretch : 1 / this.stretch);
      velocities[i] = (velocities[i] - positions[i] * gravity * heat) * FRICTION;
      positions[i] += velocities[i];
    }
  }

  /** The quadtree over `order[from..to]`, whose square has its centre at x, y. */
  #cell(from, to, x, y, half, depth) {
    const cell = { x: 0, y: 0, mass: to - from, size: 4 * half * half, children: null };
    for (let i = from; i < to; i++) {
      cell.x += this.positions[2 * this.order[i]] / cell.mass;
      cell.y += this.positions[2 * this.order[i] + 1] / cell.mass;
    }
    if (cell.mass === 1 || depth === MAX_DEPTH) return cell;
    const middle = this.#partition(from, to, 1, y);
    const bounds = [from, this.#partition(from, middle, 0, x), middle, this.#partition(middle, to, 0, x), to];
    const quarter = half / 2;
    cell.children = [];
    for (let i = 0; i < 4; i++) {
      if (bounds[i] === bounds[i + 1]) continue;
      cell.children.push(this.#cell(bounds[i], bounds[i + 1], x + (i & 1 ? quarter : -quarter), y + (i & 2 ? quarter : -quarter), quarter, depth + 1));
    }
    return cell;
  }

  #partition(from, to, axis, pivot) {
    const { order, positions } = this;
    let boundary = from;
    for (let i = from; i < to; i++) {
      const node = order[i];
      if (positions[2 * node + axis] >= pivot) continue;
      order[i] = order[boundary];
      order[boundary++] = node;
    }
    return boundary;
  }

  #repel(node, cell, heat) {
    const dx = this.positions[2 * node] - cell.x;
    const dy = this.positions[2 * node + 1] - cell.y;
    const squared = dx * dx + dy * dy;
    if (cell.children && cell.size > THETA_SQUARED * squared) {
      for (const child of cell.children) this.#repel(node, child, heat);
      return;
    }
    const push = (REPULSION * cell.mass * heat) / (squared + 25);
    this.velocities[2 * node] += dx * push;
    this.velocities[2 * node + 1] += dy * push;
  }

  /** Springs are weak between well-linked notes, and move the lighter end most, so hubs stay calm. */
  #pull(heat) {
    const { positions, velocities, edges, degrees } = this;
    for (let i = 0; i < edges.length; i += 2) {
      const a = edges[i];
      const b = edges[i + 1];
      const dx = positions[2 * b] + velocities[2 * b] - positions[2 * a] - velocities[2 * a];
      const dy = positions[2 * b + 1] + velocities[2 * b + 1] - positions[2 * a + 1] - velocities[2 * a + 1];
      const length = Math.sqrt(dx * dx + dy * dy) || 1;
      const crowd = Math.max(1, Math.sqrt(Math.max(degrees[a], degrees[b]) / CROWD));
      const pull = (((length - LINK_LENGTH) / length) * heat) / (Math.min(degrees[a], degrees[b]) * crowd);
      const share = degrees[a] / (degrees[a] + degrees[b]);
      velocities[2 * b] -= dx * pull * share;
      velocities[2 * b + 1] -= dy * pull * share;
      velocities[2 * a] += dx * pull * (1 - share);
      velocities[2 * a + 1] += dy * pull * (1 - share);
    }
  }
}
