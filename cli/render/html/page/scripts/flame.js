// The flame graph: callers above what they call, as wide as their time, coloured by its change.
import { button, el, placed, section, withAttributes } from "./dom.js";
import { time, timeChange } from "./figures.js";

const FLAME_ROW = 20;
const NARROWEST_FLAME = 0.002;

function flameTree(items) {
  const root = { label: "all", file: "", ns: [0, 0], children: [], parent: null };
  const bars = items.map(([, label, file, ...ns]) => ({ label, file, ns, children: [] }));
  items.forEach(([parent], at) => {
    bars[at].parent = parent === null ? root : bars[parent];
    bars[at].parent.children.push(bars[at]);
  });
  for (const child of root.children) root.ns = root.ns.map((ns, side) => ns + child.ns[side]);
  return root;
}

function flameFigures(bar, isDiff) {
  const [a, b] = bar.ns;
  return isDiff ? `${time(a)} → ${time(b)} (${timeChange(b - a)})` : time(a);
}

function flameBar(bar, isDiff, onClick) {
  const [a, b] = bar.ns;
  const element = button("flame-bar", el("span", bar.label), onClick);
  if (isDiff) {
    element.classList.add(b > a ? "slower" : "faster");
    element.style.setProperty("--change", (0.6 * Math.abs(b - a)) / Math.max(a, b, 1));
  }
  return withAttributes(element, { "aria-label": `${bar.label}, ${flameFigures(bar, isDiff)}` });
}

export function flameSection(data) {
  if (!data.flame.items.length) return null;
  const isDiff = data.command === "diff";
  const root = flameTree(data.flame.items);
  const graph = el("div.flame");
  const readout = el("div.readout", "Click a bar to zoom in, and one above it to zoom out.");
  let side = isDiff ? 1 : 0;

  function add(bar, depth, from, width) {
    const element = placed(flameBar(bar, isDiff, () => draw(bar)), from, from + width);
    const describe = () => {
      readout.textContent = "";
      readout.append(el("b", bar.label), ` ${bar.file} ${flameFigures(bar, isDiff)}`);
    };
    element.style.top = `${depth * FLAME_ROW}px`;
    element.addEventListener("mouseenter", describe);
    element.addEventListener("focus", describe);
    graph.append(element);
    return element;
  }

  // Returns the depth below the deepest bar.
  function addChildren(bar, depth, from, scale) {
    let deepest = depth;
    for (const child of [...bar.children].sort((x, y) => y.ns[side] - x.ns[side])) {
      const width = child.ns[side] / scale;
      if (!(width >= NARROWEST_FLAME)) break;
      add(child, depth, from, width);
      deepest = Math.max(deepest, addChildren(child, depth + 1, from, scale));
      from += width;
    }
    return deepest;
  }

  function draw(zoomed) {
    const hadFocus = graph.contains(document.activeElement);
    const path = [];
    for (let bar = zoomed; bar; bar = bar.parent) path.unshift(bar);
    graph.textContent = "";
    const elements = path.map((bar, depth) => add(bar, depth, 0, 1));
    graph.style.height = `${FLAME_ROW * addChildren(zoomed, path.length, 0, zoomed.ns[side])}px`;
    if (hadFocus) elements.pop().focus();
  }

  const otherSide = () => `Show ${side ? "A" : "B"}'s widths`;
  const swap = button("more", otherSide(), () => {
    side = 1 - side;
    swap.textContent = otherSide();
    draw(root);
  });
  draw(root);
  const title = isDiff ? "Flame graph: orange grew, blue shrank" : "Flame graph";
  return section("flame", title, isDiff && swap, graph, readout);
}
