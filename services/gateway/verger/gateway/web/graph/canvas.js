import { debounce, h } from "../ui/dom.js";
import { Camera, bindPanAndZoom } from "./camera.js";
import { paintEdges, paintLabels, paintLinksOf, paintNodes, radiusOf } from "./paint.js";
import { makeScene } from "./scene.js";

const REST_MS = 140;
const HIT_RADIUS = 14;
// Up to this many nodes and edges, a frame can afford to draw them all afresh.
const SMALL_GRAPH = 1500;

/**
 * Draws a graph. Nodes and edges are painted to a backdrop, which a pan or a zoom only moves; it is
 * painted again when the camera rests. A frame therefore costs the same however large the graph.
 */
export class GraphCanvas {
  element = h("canvas", { tabindex: 0, role: "img" });
  #backdrop = h("canvas");
  #camera = new Camera();
  #paintedAt;
  #scene;
  #worker;
  #hovered;
  #selected;
  #movedByUser = false;
  #frameRequested = false;
  #repaintAtRest = debounce(() => this.#repaint(), REST_MS);

  constructor(signal, onSelect) {
    const resizes = new ResizeObserver(() => this.#repaint());
    resizes.observe(this.element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#repaint(), { signal });
    addEventListener("themed", () => this.#repaint(), { signal });
    signal.addEventListener("abort", () => {
      resizes.disconnect();
      this.#worker?.terminate();
    });
    bindPanAndZoom(this.element, {
      pan: (dx, dy) => this.#move(() => this.#camera.pan(dx, dy)),
      zoom: (...how) => this.zoom(...how),
      hover: (x, y) => this.#hover(this.#nodeAt(x, y)),
      tap: (x, y) => {
        const node = this.#scene?.nodes[this.#nodeAt(x, y)];
        this.#selected = node?.key;
        this.#requestFrame();
        onSelect(node);
      },
    });
  }

  /** Show a graph. Unless it is `fresh`, it is an update that keeps the camera and the positions. */
  show(graph, fresh) {
    const scene = makeScene(graph, fresh ? undefined : this.#scene);
    this.#scene = scene;
    this.#hovered = undefined;
    if (fresh) [this.#movedByUser, this.#selected] = [false, undefined];
    this.element.ariaBusy = true;
    this.#worker?.terminate();
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const aspect = this.element.clientWidth / this.element.clientHeight || 1;
    this.#worker.postMessage({ positions: scene.positions, edges: scene.edges, aspect, heat: fresh ? 1 : 0.1 });
    this.#worker.onmessage = ({ data }) => {
      Object.assign(scene, data);
      if (data.settled || !matchMedia("(prefers-reduced-motion)").matches) this.#repaint();
    };
  }

  zoom(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    this.#move(() => this.#camera.zoom(factor, x, y));
  }

  fit() {
    this.#movedByUser = false;
    this.#repaint();
  }

  #move(change) {
    if (!this.#scene) return;
    change();
    this.#movedByUser = true;
    if (this.#scene.nodes.length + this.#scene.edges.length / 2 <= SMALL_GRAPH) this.#paintedAt = undefined;
    else this.#repaintAtRest();
    this.#requestFrame();
  }

  #hover(node) {
    if (node === this.#hovered) return;
    this.#hovered = node;
    this.element.classList.toggle("pointing", node !== undefined);
    this.#requestFrame();
  }

  #nodeAt(x, y) {
    const { x: left, y: top, scale } = this.#camera;
    let [nearest, least] = [undefined, HIT_RADIUS];
    this.#scene?.nodes.forEach((_, node) => {
      const { positions } = this.#scene;
      const distance = Math.hypot(left + scale * positions[2 * node] - x, top + scale * positions[2 * node + 1] - y);
      const gap = distance - radiusOf(this.#scene, node, scale);
      if (gap < least) [nearest, least] = [node, gap];
    });
    return nearest;
  }

  #repaint() {
    this.#paintedAt = undefined;
    this.#requestFrame();
  }

  #requestFrame() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      if (this.#scene && this.element.clientWidth) this.#draw();
    });
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const [scene, camera] = [this.#scene, this.#camera];
    const frame = { scene, camera, width, height, theme: themeOf(this.element) };
    if (!this.#paintedAt) this.#paintBackdrop(frame);

    const focus = this.#hovered ?? scene.places.get(this.#selected);
    const context = clearedContext(this.element, frame);
    const zoomed = camera.scale / this.#paintedAt.scale;
    context.globalAlpha = focus === undefined ? 1 : 0.25;
    context.drawImage(this.#backdrop, camera.x - this.#paintedAt.x * zoomed, camera.y - this.#paintedAt.y * zoomed, width * zoomed, height * zoomed);
    const near = focus !== undefined && [focus, ...scene.neighbours[focus]];
    if (near) {
      paintLinksOf(context, frame, focus);
      paintNodes(context, frame, near);
    }
    paintLabels(context, frame, near || scene.ranked);
    this.element.ariaBusy = !scene.settled;
  }

  #paintBackdrop(frame) {
    if (!this.#movedByUser) frame.camera.fit(frame.scene.positions, frame.width, frame.height);
    const context = clearedContext(this.#backdrop, frame);
    paintEdges(context, frame);
    paintNodes(context, frame, frame.scene.ranked.toReversed());
    this.#paintedAt = { ...frame.camera };
  }
}

/** Read the colours and font from the canvas's CSS, so that the stylesheet alone defines the theme. */
function themeOf(canvas) {
  const style = getComputedStyle(canvas);
  return { text: style.color, paper: style.backgroundColor, edge: style.stroke, accent: style.fill, font: `${style.fontSize} ${style.fontFamily}` };
}

function clearedContext(canvas, { width, height }) {
  const ratio = Math.min(2, devicePixelRatio);
  const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}
