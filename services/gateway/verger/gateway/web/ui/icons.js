const SVG = "http://www.w3.org/2000/svg";
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  notes: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM14 3v5h5M9 13h6M9 17h4",
  inbox: "M3 13l3-8h12l3 8v5a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1zM3 13h5l1.5 3h5l1.5-3h5",
  graph: `${ring(6, 7, 2.5)}${ring(18, 6, 2)}${ring(13, 17, 3)}M8.5 6.8l7.5-.6M7.5 9.2l3.7 5.3M17.2 8l-2.9 6.2`,
  capture: "M13 3L5 13.5h6L10 21l9-11h-6.5z",
  activity: `${ring(12, 12, 8.5)}M12 7.5V12l3 2`,
  runs: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  vaults: "M5 21V11c0-4 3-6.5 7-8 4 1.5 7 4 7 8v10zM12 11.5v4",
  tokens: `${ring(8, 15, 4)}M11 12l9-8M16.5 7.5l2.5 2.5`,
  doctor: "M3 12h4l2.5-7 5 14 2.5-7h4",
  home: "M4 11l8-7 8 7v8a1 1 0 0 1-1 1h-4v-6H9v6H5a1 1 0 0 1-1-1z",
  settings: `M4 7h8M17 7h3M4 17h3M12 17h8${ring(14.5, 7, 2.5)}${ring(9.5, 17, 2.5)}`,
  hidden: "M4 4l16 16M9.5 5.9C14.5 4.6 18.8 7.5 21 12a13 13 0 0 1-2.5 3.4M15 18C9.8 19.6 5.3 16.6 3 12a13 13 0 0 1 3.3-4.1M10 10.3a2.7 2.7 0 0 0 3.7 3.7",
  eye: `M3 12c4-8.5 14-8.5 18 0-4 8.5-14 8.5-18 0z${ring(12, 12, 2.7)}`,
  outline: "M4 6h16M9 12h11M9 18h7",
  right: "M10 7l5 5-5 5",
  phone: "M8 3h8a1 1 0 0 1 1 1v16a1 1 0 0 1-1 1H8a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1zM11 18h2",
  bold: "M7 5h6a3.5 3.5 0 0 1 0 7H7zM7 12h7a3.5 3.5 0 0 1 0 7H7z",
  italic: "M10 5h8M6 19h8M14 5l-4 14",
  link: "M10 14l4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  task: "M5 5h14v14H5zM8.5 12l2.5 2.5 4.5-5",
  indent: "M11 7h9M11 12h9M11 17h9M4 9l3 3-3 3",
  outdent: "M11 7h9M11 12h9M11 17h9M7 9l-3 3 3 3",
  picture: `M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5${ring(15.5, 9, 1)}`,
  more: `${ring(5, 12, 0.8)}${ring(12, 12, 0.8)}${ring(19, 12, 0.8)}`,
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  back: "M14.5 5.5L8 12l6.5 6.5",
  open: "M8 16L17 7M9 7h8v8",
  down: "M7 10l5 5 5-5",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  compose: "M11 5H6a2 2 0 0 0-2 2v11a2 2 0 0 0 2 2h11a2 2 0 0 0 2-2v-5M9.5 14.5l.7-3.2L18 3.5 20.5 6l-7.8 7.8z",
  merge: "M6 4v3c0 5 6 4 6 9v4M18 4v3c0 5-6 4-6 9M9 17.5l3 3 3-3",
  folder: "M3 7a1 1 0 0 1 1-1h5l2 2.5h9a1 1 0 0 1 1 1V18a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1z",
  undo: "M8.5 5L4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H11",
  trash: "M4 7h16M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  warning: "M12 4l9 16H3zM12 10.5v4M12 17.2v.01",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  theme: "M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10z",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9.5",
};

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
