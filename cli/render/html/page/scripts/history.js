// The page of `history`: every run's time with the levels between its changes, then each change.
import { el, section, withAttributes } from "./dom.js";
import { count, ticks, time, timeLabels, typeset } from "./figures.js";
import { drawing } from "./paint.js";
import { dot, stroke } from "./series.js";
import { leftOut, plainTable } from "./tables.js";

const RUNS_MARGIN = 64;

// A change of a few percent would vanish on an axis from 0, and an outlier would flatten the rest.
function rangeOfRuns(points) {
  const values = points.filter(([ns, , , isOutlier]) => ns && !isOutlier).map(([ns]) => ns);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = Math.max(0.15 * (high - low), 0.01 * high);
  return [Math.max(low - room, 0), high + room];
}

function drawRuns(brush, points) {
  const [low, high] = rangeOfRuns(points);
  const floor = brush.height - 20;
  const x = (at) => RUNS_MARGIN + (at / points.length) * (brush.width - RUNS_MARGIN);
  const y = (ns) => floor - Math.min(Math.max((ns - low) / (high - low), 0), 1) * (floor - 8);
  const values = ticks(low, high, 5);
  timeLabels(values).forEach((label, i) => {
    brush.box("grid", RUNS_MARGIN, Math.round(y(values[i])), brush.width, 1);
    brush.text("faint", label, RUNS_MARGIN - 8, y(values[i]), "right");
  });
  for (const at of ticks(0, points.length - 1, (brush.width - RUNS_MARGIN) / 64)) {
    brush.text("faint", count(at), x(at + 0.5), floor + 12, "center");
  }
  brush.text("faint", "run", RUNS_MARGIN - 8, floor + 12, "right");
  points.forEach(([ns, , isChange, isOutlier], at) => {
    if (isChange) brush.box("faint", Math.round(x(at)), 0, 1, floor);
    if (ns) dot(brush, x(at + 0.5), y(ns), isOutlier);
  });
  const levels = points.flatMap(([, level], at) => [[x(at), y(level)], [x(at + 1), y(level)]]);
  stroke(brush, "ink", levels);
}

function runsSection({ points: { items: points }, names, headline }) {
  const hint = "The line is the level between changes, and a ring is a run that is left out.";
  const readout = el("p.readout", hint);
  const { canvas } = drawing("runs-chart", (brush) => drawRuns(brush, points));
  canvas.addEventListener("pointermove", ({ offsetX }) => {
    const share = (offsetX - RUNS_MARGIN) / (canvas.clientWidth - RUNS_MARGIN);
    const at = Math.min(Math.max(Math.floor(share * points.length), 0), points.length - 1);
    const name = names.items[at] || `run ${count(at)}`;
    readout.replaceChildren(el("b", name), ` ${time(points[at][0]) || "has no time"}`);
  });
  canvas.addEventListener("pointerleave", () => readout.replaceChildren(hint));
  withAttributes(canvas, { role: "img", "aria-label": headline });
  return section("runs", "Time of each run", null, el("div.panel", canvas, readout));
}

// What follows a change belongs to it, up to the next.
function changeSections({ sections }) {
  const made = [];
  for (const { title, is_change: isChange, paragraphs, columns, rows } of sections.items) {
    const content = [
      paragraphs.map((text) => el("p.remark", typeset(text))),
      rows.items.length > 0 && plainTable(columns, rows.items),
      leftOut(rows),
    ];
    if (isChange || !made.length) {
      made.push(section(`part-${made.length}`, typeset(title), null, content));
    } else {
      made[made.length - 1].append(el("div.part", title && el("h3", title), content));
    }
  }
  return [made, leftOut(sections)];
}

export function historyMain(data) {
  return el("main", runsSection(data), changeSections(data));
}
