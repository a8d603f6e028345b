const MAX_SCALE = 8;
const MIN_SCALE = 0.02;
const TAP_PIXELS = 6;

/** Where the scene lies on the canvas: a point is drawn at `x + scale × point`. */
export class Camera {
  x = 0;
  y = 0;
  scale = 1;

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
  }

  zoom(factor, x, y) {
    const scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, this.scale * factor));
    this.x = x - ((x - this.x) * scale) / this.scale;
    this.y = y - ((y - this.y) * scale) / this.scale;
    this.scale = scale;
  }

  fit(positions, width, height) {
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
      const values = positions.filter((_, at) => at % 2 === axis).sort();
      // In a large graph, a few far-flung notes must not shrink all the rest.
      const outliers = Math.floor(values.length / 150);
      return [values[outliers] ?? 0, values.at(-1 - outliers) ?? 0];
    });
    const fits = Math.min((width * 0.88 - 20) / (right - left + 1), (height - 180) / (bottom - top + 1));
    this.scale = Math.max(MIN_SCALE, Math.min(2.2, fits));
    this.x = width / 2 - (this.scale * (left + right)) / 2;
    // The legend takes more room below than the scope picker does above.
    this.y = height / 2 - 20 - (this.scale * (top + bottom)) / 2;
  }
}

/** Drag to pan; wheel or pinch to zoom; arrows, plus and minus from the keyboard. */
export function bindPanAndZoom(canvas, { pan, zoom, hover, tap }) {
  const pointers = new Map();
  let travelled = 0;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    travelled = pointers.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pointers.has(pointerId)) return hover(x, y);
    const [fromX, fromY] = pointers.get(pointerId);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    pointers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - fromX, y - fromY);
    if (!other) return pan(x - fromX, y - fromY);
    return zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(fromX - other[0], fromY - other[1]) || 1), ...other);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled < TAP_PIXELS) tap(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => hover(NaN, NaN));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const factor = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 }[event.key];
    if (move) pan(...move);
    if (factor) zoom(factor);
  });
}
