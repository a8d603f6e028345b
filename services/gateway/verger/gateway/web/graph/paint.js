const MOVING_EDGES = 1500;
const STROKE_BATCH = 400;
const MAX_LABELS = 70;
const LABEL_CHARS = 28;
const LABEL_HEIGHT = 15;

/** Nodes shrink more slowly than distances, so that they stay visible from afar. */
export const radiusOf = (scene, node, scale) => scene.radii[node] * scale ** 0.65;

/** A frame is `{ scene, camera, width, height, theme }`, with sizes in CSS pixels. */
export function paintEdges(context, frame) {
  const { edges, settled } = frame.scene;
  const total = edges.length / 2;
  const stride = settled ? 1 : Math.ceil(total / MOVING_EDGES);
  const pairs = [];
  for (let at = 0; at < total; at += stride) pairs.push(edges[2 * at], edges[2 * at + 1]);
  context.globalAlpha = Math.min(0.42, Math.max(0.04, 7 / Math.sqrt(total / stride)));
  strokeLines(context, frame, pairs, frame.theme.edge);
}

function strokeLines(context, { scene: { positions }, camera: { x, y, scale } }, pairs, color) {
  context.strokeStyle = color;
  // One device pixel takes the rasteriser's quick path for hairlines.
  context.lineWidth = 1 / context.getTransform().a;
  for (let start = 0; start < pairs.length; start += STROKE_BATCH) {
    context.beginPath();
    for (let i = start; i < Math.min(pairs.length, start + STROKE_BATCH); i += 2) {
      context.moveTo(x + scale * positions[2 * pairs[i]], y + scale * positions[2 * pairs[i] + 1]);
      context.lineTo(x + scale * positions[2 * pairs[i + 1]], y + scale * positions[2 * pairs[i + 1] + 1]);
    }
    context.stroke();
  }
}

export function paintLinksOf(context, frame, node) {
  context.globalAlpha = 0.7;
  strokeLines(context, frame, frame.scene.neighbours[node].flatMap((other) => [node, other]), frame.theme.accent);
}

function* visibleNodes({ scene, camera, width, height }, nodes) {
  for (const node of nodes) {
    const x = camera.x + camera.scale * scene.positions[2 * node];
    const y = camera.y + camera.scale * scene.positions[2 * node + 1];
    const radius = radiusOf(scene, node, camera.scale);
    if (x > -radius && y > -radius && x < width + radius && y < height + radius) yield [scene.nodes[node], x, y, radius];
  }
}

export function paintNodes(context, frame, nodes) {
  context.globalAlpha = 1;
  context.lineWidth = 1.2;
  context.strokeStyle = frame.theme.edge;
  let current;
  for (const [{ ghost, color }, x, y, radius] of visibleNodes(frame, nodes)) {
    const fill = ghost ? frame.theme.paper : color;
    if (fill !== current) context.fillStyle = current = fill;
    if (radius < 1.6 && !ghost) {
      context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      continue;
    }
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    if (ghost) context.stroke();
  }
}

const around = (x, y, radius) => [x - radius, y - radius, x + radius, y + radius];
const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

/** Label nodes in the order given, below or else above. No label covers another, or a labelled node. */
export function paintLabels(context, frame, nodes) {
  const { theme, width, height, scene } = frame;
  const small = scene.nodes.length <= MAX_LABELS;
  const most = small ? MAX_LABELS : Math.min(MAX_LABELS, (width * height) / 26_000);
  // A small graph has the room to keep every node clear.
  const taken = small ? [...visibleNodes(frame, nodes)].map(([, ...circle]) => around(...circle)) : [];
  const free = (box) => !taken.some((other) => overlap(other, box));
  let [tried, drawn] = [0, 0];
  Object.assign(context, { globalAlpha: 1, font: theme.font, textAlign: "center", textBaseline: "top", lineJoin: "round", lineWidth: 3, strokeStyle: theme.paper });
  for (const [{ title, ghost }, x, y, radius] of visibleNodes(frame, nodes)) {
    if (drawn >= most || ++tried > 6 * MAX_LABELS) break;
    const text = title.length > LABEL_CHARS ? `${[...title].slice(0, LABEL_CHARS - 1).join("")}…` : title;
    const half = context.measureText(text).width / 2 + 3;
    const centre = Math.max(half, Math.min(width - half, x));
    const boxAt = (top) => [centre - half, top, centre + half, top + LABEL_HEIGHT];
    const top = [y + radius + 4, y - radius - LABEL_HEIGHT - 1].find((each) => free(boxAt(each)));
    if (top === undefined || !(small || free(around(x, y, radius)))) continue;
    taken.push(boxAt(top), around(x, y, radius));
    drawn++;
    context.fillStyle = ghost ? theme.edge : theme.text;
    context.strokeText(text, centre, top);
    context.fillText(text, centre, top);
  }
}
