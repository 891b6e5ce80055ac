// Step time across each run, and the machine's clocks and loads beneath it.
import { el, section, withAttributes } from "./dom.js";
import { count, ticks, time, timeLabels } from "./figures.js";
import { drawing } from "./paint.js";
import { sideBadge } from "./words.js";

const LEFT_MARGIN = 52;

function frameOf(brush, length, top, [above, below]) {
  const floor = brush.height - below;
  return {
    floor,
    x: (at) => LEFT_MARGIN + (at / length) * (brush.width - LEFT_MARGIN),
    y: (value) => floor - Math.min(value / top, 1) * (floor - above),
  };
}

export function stroke(brush, colour, points) {
  const { context } = brush;
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  Object.assign(context, { strokeStyle: brush.colour(colour), lineWidth: 1.5, lineJoin: "round" });
  context.stroke();
}

function shadeUnder(brush, points, floor) {
  const { context } = brush;
  context.beginPath();
  context.moveTo(points[0][0], floor);
  for (const [x, y] of points) context.lineTo(x, y);
  context.lineTo(points[points.length - 1][0], floor);
  context.fillStyle = brush.colour("shade");
  context.fill();
}

export function dot(brush, x, y, isHollow) {
  const { context } = brush;
  const colour = isHollow ? "faint" : "line";
  context.beginPath();
  context.arc(x, y, isHollow ? 2.5 : 2, 0, 2 * Math.PI);
  context.fillStyle = brush.colour(isHollow ? "panel" : colour);
  context.fill();
  Object.assign(context, { strokeStyle: brush.colour(colour), lineWidth: 1 });
  if (isHollow) context.stroke();
}

function drawGrid(brush, frame, series, top) {
  const values = ticks(0, top, 4);
  timeLabels(values).forEach((label, i) => {
    const y = Math.round(frame.y(values[i]));
    brush.box("grid", LEFT_MARGIN, y, brush.width, 1);
    brush.text("faint", label, LEFT_MARGIN - 8, y, "right");
  });
  for (const number of ticks(1, series.count, (brush.width - LEFT_MARGIN) / 64)) {
    const x = frame.x(number - 0.5);
    const half = brush.context.measureText(count(number)).width / 2;
    brush.text("faint", count(number), Math.min(x, brush.width - half), frame.floor + 12, "center");
  }
  brush.text("faint", series.noun, LEFT_MARGIN - 8, frame.floor + 12, "right");
}

function drawWarmUp(brush, frame, series, top) {
  const width = Math.max(frame.x(series.warmup) - LEFT_MARGIN, 2);
  brush.box("warm-up", LEFT_MARGIN, 0, width, frame.floor);
  const beyond = series.longest_warmup_ns > top ? `, up to ${time(series.longest_warmup_ns)}` : "";
  const text = `warm-up${beyond}`;
  const fits = width > brush.context.measureText(text).width + 12;
  brush.text("faint", fits ? text : `← ${text}`, LEFT_MARGIN + (fits ? 0 : width) + 5, 7);
}

function drawSteps(brush, series, top) {
  const frame = frameOf(brush, series.count, top, [22, 20]);
  if (series.warmup > 0) drawWarmUp(brush, frame, series, top);
  drawGrid(brush, frame, series, top);
  const pitch = frame.x(series.per_point) - frame.x(0);
  const line = [];
  series.points.forEach(([mean, min, max, isSteady], i) => {
    const x = frame.x(Math.min((i + 0.5) * series.per_point, series.count - 0.5));
    brush.box("spread", x - pitch / 2, frame.y(max), pitch, frame.y(min) - frame.y(max));
    if (isSteady) line.push([x, frame.y(mean)]);
    if (max > top) brush.text("faint", "▴", x, frame.y(top) - 2, "center");
    else if (!isSteady || pitch > 7) dot(brush, x, frame.y(mean), !isSteady);
  });
  stroke(brush, "line", line);
}

function drawGauge(brush, gauge, side, top) {
  const frame = frameOf(brush, gauge.length, top, [4, 3]);
  const points = gauge.points.map(([at, value]) => [frame.x(at), frame.y(value)]);
  if (gauge.follows_steps && side.series.warmup > 0) {
    const width = Math.max(frame.x(side.series.warmup) - LEFT_MARGIN, 2);
    brush.box("warm-up", LEFT_MARGIN, 0, width, frame.floor);
  }
  for (const [value, label] of [[0, "0"], [top, top + (gauge.unit === "%" ? "%" : "")]]) {
    brush.box("grid", LEFT_MARGIN, Math.round(frame.y(value)), brush.width, 1);
    brush.text("faint", label, LEFT_MARGIN - 8, frame.y(value) + (value ? 1 : -2), "right");
  }
  shadeUnder(brush, points, frame.floor);
  stroke(brush, "line", points);
  if (points.length < 40) for (const [x, y] of points) dot(brush, x, y, false);
}

function chart(spec, label, draw) {
  return withAttributes(drawing(spec, draw).canvas, { role: "img", "aria-label": label });
}

// Both sides share each scale. Only steady steps set that of time, or warm-up would flatten them.
function scalesOf(sides) {
  const steady = sides.flatMap(({ series }) => (series ? series.points.filter((p) => p[3]) : []));
  const gauges = sides.flatMap((side) => side.gauges);
  const topOf = (gauge) => Math.max(gauge.limit, ...gauge.points.map(([, value]) => value));
  const highestOf = (field) => Math.max(...steady.map((point) => point[field]), 1);
  return {
    time: 1.1 * Math.min(highestOf(2), 2 * highestOf(0)),
    gauge: ({ name }) => {
      return Math.floor(Math.max(...gauges.filter((gauge) => gauge.name === name).map(topOf), 1));
    },
  };
}

function seriesSummary({ noun, median_ns: median, p99_ns: p99 }) {
  const figures = `median ${time(median)}, p99 ${time(p99)}`;
  return noun === "query" ? `GPU compute: ${figures}` : figures;
}

function gaugeSummary({ min, max, limit, unit }) {
  const [low, high, most] = [min, max, limit].map((value) => Math.floor(value));
  const range = low === high ? low : `${low} to ${high}`;
  return limit && unit !== "%" ? `${range} of ${most}${unit}` : range + unit;
}

// Beside steps that it is not lined up with, a flat line says no more than its caption.
function isWorthDrawing(gauge, series) {
  return !series || gauge.follows_steps || gauge.min < gauge.max;
}

function seriesCaveats(series, gauges) {
  const { points, warmup, per_point: perPoint } = series;
  return [
    perPoint > 1 && `A point is the mean of ${count(perPoint)}, in a band of their range.`,
    points.some((point, i) => !point[3] && i * perPoint >= warmup) &&
      "A ring is a step that is not counted, such as an unfinished one.",
    gauges.some((gauge) => !gauge.follows_steps && isWorthDrawing(gauge, series)) &&
      "The machine's samples are drawn from first to last, and not lined up with the steps.",
  ];
}

function sideCharts(side, scales) {
  const { series, gauges } = side;
  const summary = series && seriesSummary(series);
  return el(
    "div.panel",
    el("p.caption", sideBadge(side.letter), summary),
    series && chart("steps", summary, (brush) => drawSteps(brush, series, scales.time)),
    gauges.map((gauge) => [
      el("p.caption", el("b", gauge.name), " ", gaugeSummary(gauge)),
      isWorthDrawing(gauge, series) &&
        chart("gauge", gauge.name, (brush) => drawGauge(brush, gauge, side, scales.gauge(gauge))),
    ]),
    series && seriesCaveats(series, gauges).map((text) => text && el("p.aside", text))
  );
}

export function seriesSection(data) {
  const sides = data.sides.filter((side) => side.series || side.gauges.length);
  if (!sides.length) return null;
  const scales = scalesOf(sides);
  const timed = sides.find((side) => side.series);
  const what = !timed ? "The machine" : timed.series.noun === "step" ? "Step time" : "Query time";
  const charts = el("div.columns", sides.map((side) => sideCharts(side, scales)));
  return section("series", `${what} across the run`, null, charts);
}
