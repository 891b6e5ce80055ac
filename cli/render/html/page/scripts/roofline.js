// Each side's kernel under its GPU's roof: instructions a second against instructions a byte.
import { el, withAttributes } from "./dom.js";
import { sideBadge } from "./words.js";

const roundedToTwoDigits = (value) => Number(value.toPrecision(2)).toLocaleString("en-US");

// Maps a value to its share of a logarithmic axis that has a margin around all of them.
function logAxis(values, margin) {
  const low = Math.log(Math.min(...values) / margin);
  const high = Math.log(Math.max(...values) * margin);
  return { at: (value) => (Math.log(value) - low) / (high - low), low: Math.exp(low) };
}

function roofUnder(point, across, up) {
  const ridge = across.at(point.peak_rate / point.peak_bandwidth);
  const top = up.at(point.peak_rate);
  const start = up.at(across.low * point.peak_bandwidth);
  const corners = [[0, -1], [0, start], [ridge, top], [1, top], [1, -1]];
  const roof = el("i.roof");
  const path = corners.map(([x, y]) => `${100 * x}% ${100 - 100 * y}%`);
  roof.style.clipPath = `polygon(${path.join(", ")})`;
  return roof;
}

function rooflineText(point, letter) {
  const unit = point.is_of_l2 ? "L2" : "memory";
  return el(
    "p.aside",
    `${letter ? `${letter}: ` : ""}${roundedToTwoDigits(point.intensity)} warp instructions for ` +
      `each byte of ${unit} traffic, at ${roundedToTwoDigits(point.rate)} billion a second. The ` +
      `roof is ${roundedToTwoDigits(point.peak_bandwidth)} GB/s and ` +
      `${roundedToTwoDigits(point.peak_rate)} billion.`
  );
}

// `points` has one for each side, or null where that side's counters cannot tell.
export function roofline(points, letters) {
  const known = points.filter(Boolean);
  if (!known.length) return null;
  const across = logAxis(known.flatMap((p) => [p.intensity, p.peak_rate / p.peak_bandwidth]), 4);
  const up = logAxis(known.flatMap((p) => [p.rate, p.peak_rate]), 2);
  const marks = points.map((point, side) => {
    if (!point) return null;
    const mark = el("span.roofline-point", sideBadge(letters[side] || "●"));
    mark.style.left = `${100 * across.at(point.intensity)}%`;
    mark.style.bottom = `${100 * up.at(point.rate)}%`;
    return mark;
  });
  const plot = el("div.roofline", known.map((point) => roofUnder(point, across, up)), marks);
  return [
    el("h4", "Roofline"),
    withAttributes(plot, { "aria-hidden": "true" }),
    el("p.aside", "Instructions a second go up, and instructions a byte across, on logarithmic " +
      "axes. The slope is the limit of memory, and the flat part that of the multiprocessors."),
    points.map((point, side) => point && rooflineText(point, letters[side])),
  ];
}
