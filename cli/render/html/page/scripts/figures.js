// Figures as cli/view/units.c writes them, with the signs that a terminal lacks.

// As printf does, this rounds an exact tie to the even digit.
function fixed(value, decimals) {
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const scale = 10 ** decimals;
  return (isTie ? (2 * Math.round((value * scale) / 2)) / scale : value).toFixed(decimals);
}

const TIME_UNITS = ["ns", "µs", "ms", "s"];

export function time(ns) {
  if (ns === null) return "";
  if (Math.abs(ns) < 0.5) return "0";
  let size = Math.abs(ns);
  let unit = 0;
  for (; unit < 3 && size >= 999.95; unit++) size /= 1000;
  const decimals = unit === 0 ? 0 : size < 99.995 ? 2 : 1;
  return `${ns < 0 ? "−" : ""}${fixed(size, decimals)}\u00a0${TIME_UNITS[unit]}`;
}

export function timeChange(ns) {
  return (ns >= 0.5 ? "+" : "") + time(ns);
}

export function count(value) {
  if (value === null) return "";
  if (value < 0.95) return String(Number(value.toPrecision(2)));
  if (value < 100 && Math.abs(value - Math.round(value)) >= 0.05) return fixed(value, 1);
  return Math.round(value).toLocaleString("en-US");
}

export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

// The label of a pair may have an arrow. The names in it stay as they are.
export function withArrows(text) {
  return text.replace(/ -> /g, " → ");
}

// For cudelta's own sentences and figures.
export function typeset(text) {
  return withArrows(text || "")
    .replace(/^\+-/, "±")
    .replace(/(\d) us\b/g, "$1 µs")
    .replace(/(^|[ (])-(?=[\d.]+(%| [nµm]?s\b))/g, "$1−")
    .replace(/(\d) ([nµm]?s|MHz)\b/g, "$1\u00a0$2")
    .replace(/(^|[ (])([\d.]+)x(?=[ )]|$)/g, "$1$2×");
}

// Round values from `from` to `to`, at most about `most` of them, and never closer than 1.
export function ticks(from, to, most) {
  const least = Math.max((to - from) / Math.max(most, 1), 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const values = [];
  for (let i = Math.ceil(from / step); i * step <= to; i++) values.push(i * step);
  return values;
}

// Labels for ticks of time: all in one unit, with the digits that tell them apart.
export function timeLabels(values) {
  const largest = values[values.length - 1] || 1;
  const unit = Math.min(3, Math.floor(Math.log10(largest) / 3));
  return values.map((ns) => (ns ? `${ns / 1000 ** unit} ${TIME_UNITS[unit]}` : "0"));
}
