// A typical step of A above one of B, with its controls, its key and what it leaves out.
import { button, el, section, withAttributes } from "../dom.js";
import { time } from "../figures.js";
import { drawing, swatch } from "../paint.js";
import { drawTimeline } from "./draw.js";
import { describeSpan, timelineModel } from "./model.js";
import { View, followKeys, followPointer } from "./view.js";

const POINTER_HINT = "Point at a bar to name it. Ctrl and the wheel zoom, dragging pans, " +
  "and a double click opens a kernel.";
const KEY_HINT = "Arrows go from bar to bar, and with Shift they pan. " +
  "+ and − zoom, 0 shows all, and Enter opens a kernel.";

function legend(model, data) {
  const fills = new Set(model.lanes.flatMap((lane) => lane.spans.map((span) => span.fill)));
  const group = (title, entries) => {
    const used = entries.filter(([fill]) => fills.has(fill));
    const items = used.map(([fill, text]) => el("span", swatch(fill), text));
    return items.length > 0 && el("p", el("b", title), items);
  };
  const work = [
    ["slower", "more time in B"],
    ["faster", "less time in B"],
    ["kernel", fills.has("slower") || fills.has("faster") ? "other kernel" : "kernel"],
    ["transfer", "transfer"],
  ];
  const owners = data.owners.map(({ name, description }) => {
    return [name, description.replace(/^idle,? /, "")];
  });
  return el("div.legend", group("GPU work", work), group("Idle and host time", owners));
}

function caveats(sides) {
  // A sentence about the sides that have a figure: "3 ms on A and 5 ms on B".
  const about = (figureOf, sentence) => {
    const figures = sides
      .filter((side) => figureOf(side))
      .map((side) => figureOf(side) + (side.letter ? ` on ${side.letter}` : ""));
    return figures.length > 0 && el("p.aside", sentence(figures.join(" and ")));
  };
  return [
    about(
      ({ step }) => step.lead_ns > step.ns && time(step.lead_ns),
      (by) => `The host runs ahead, by ${by}: its lane shows what it did meanwhile, ` +
        "and not the launches of this work."
    ),
    about(
      ({ step }) => step.host_grain_ns > 0 && time(step.host_grain_ns),
      (grain) => `Thinned out to keep the page small: calls or idle times within ${grain} ` +
        "are one bar, as high as the share of it that they fill."
    ),
    about(
      ({ step }) => step.work_grain_ns > 0 && time(step.work_grain_ns),
      (grain) => `GPU work within ${grain} is thinned out to one bar, so no pairs are linked.`
    ),
    about(
      ({ step }) => step.types > 1 && `${step.types} types of step`,
      (types) => `There are ${types}. This is the type that takes most of the time.`
    ),
    about(
      (side) => side.runs > 1 && `${side.runs} runs`,
      (runs) => `The charts show the first of ${runs}.`
    ),
  ];
}

function titleOf(sides) {
  if (!sides.some((side) => side.step.number)) return "The whole run";
  if (sides.length > 1) return "A typical step of each";
  return sides[0].letter ? `A typical step of ${sides[0].letter}` : "A typical step";
}

export function timelineSection(data, rows, showKernel) {
  if (!data.sides.some((side) => side.step)) return null;
  const model = timelineModel(data, rows);
  const readout = withAttributes(el("p.readout"), { role: "status" });
  const range = el("output.aside");
  const { canvas, redraw } = drawing("timeline", (brush) => drawTimeline(brush, model, view));
  const describe = () => {
    const hint = canvas.matches(":focus-visible") ? KEY_HINT : POINTER_HINT;
    const { what, rest } = view.span ? describeSpan(view.span) : { rest: hint };
    readout.textContent = "";
    readout.append(el("span", what && [el("b", what), " · "], rest));
    range.textContent = view.length < model.ns ? `${time(view.length)} in view` : "";
  };
  const view = new View(model, () => {
    describe();
    redraw();
  });
  const open = (span) => span && span.row && showKernel(span.row.index);
  const control = (text, title, action) => {
    return withAttributes(button("control", text, action), { "aria-label": title, title });
  };
  const controls = el("div.controls", range, [
    control("−", "Zoom out", () => view.zoom(1 / 2)),
    control("+", "Zoom in", () => view.zoom(2)),
    control("All", "Show all", () => view.reset()),
  ]);
  const label = `Timeline. ${KEY_HINT}`;
  withAttributes(canvas, { tabindex: "0", role: "application", "aria-label": label });
  canvas.style.height = `${model.height}px`;
  canvas.addEventListener("focus", describe);
  canvas.addEventListener("blur", describe);
  followPointer(view, canvas, open);
  followKeys(view, canvas, open);
  describe();
  const notes = caveats(model.sides);
  const panel = el("div.panel", canvas, readout);
  return section("step", titleOf(model.sides), controls, panel, legend(model, data), notes);
}
