// Lays a graph out away from the page's thread, and reports the positions as they settle.
import { Layout } from "./forces.js";

const COOLING = 0.975;
const SETTLED = 0.01;
const REPORT_MS = 60;

addEventListener("message", ({ data: { positions, edges, aspect, heat: start } }) => {
  const layout = new Layout(positions, edges, aspect);
  let reported = performance.now();
  for (let heat = start; heat > SETTLED; heat *= COOLING) {
    layout.step(heat);
    if (performance.now() - reported < REPORT_MS) continue;
    postMessage({ positions, settled: false });
    reported = performance.now();
  }
  postMessage({ positions, settled: true });
});
