// What a row of the kernel table opens to: full names, distributions and launch shapes.
import { el, placed, withAttributes } from "./dom.js";
import { count, counted, time, typeset } from "./figures.js";
import { roofline } from "./roofline.js";
import { plainTable } from "./tables.js";
import { sideBadge } from "./words.js";

const SHAPE_COLUMNS = ["grid", "block", "registers", "shared", "calls", "total", "mean"].map(
  (title, at) => ({ title, is_text: at < 2 })
);

// The far end of the shared axis. A slow first call would otherwise squash everything else.
function axisEnd(members) {
  const usual = members.map((m) => (m.vigintiles ? m.vigintiles[19] : m.median_ns || m.mean_ns));
  const longest = members.map((m) => m.max_ns || m.mean_ns);
  return Math.max(Math.min(Math.max(...longest), 1.5 * Math.max(...usual)) * 1.02, 1);
}

function distributionPlot(member, end) {
  const at = (ns) => Math.min(ns / end, 1);
  const { vigintiles, min_ns: min, max_ns: max } = member;
  const centre = member.median_ns === null ? member.mean_ns : member.median_ns;
  const plot = el(
    "div.distribution",
    min !== null && max !== null && placed(el("i.range"), at(min), at(max)),
    vigintiles && placed(el("i.middle"), at(vigintiles[5]), at(vigintiles[15])),
    vigintiles && vigintiles.map((ns) => ns < end && placed(el("i.vigintile"), at(ns))),
    centre !== null && placed(el("i.centre"), at(centre)),
    max > end && el("i.beyond")
  );
  return withAttributes(plot, { "aria-hidden": "true" });
}

function distributionText(member, needsLabel) {
  const quantile = (index) => (member.vigintiles ? member.vigintiles[index] : null);
  const figures = [
    ["mean", member.mean_ns],
    ["min", member.min_ns],
    ["p25", quantile(5)],
    ["median", member.median_ns],
    ["p75", quantile(15)],
    ["p95", quantile(19)],
    ["max", member.max_ns],
  ].filter(([, ns]) => ns !== null);
  return el(
    "p.quantiles",
    needsLabel && [el("b", member.label), " "],
    member.calls !== null && el("span", counted(member.calls, "call")),
    figures.map(([name, ns]) => [" ", el("span", `${name} `, el("b", time(ns)))])
  );
}

function distributions(members) {
  const end = axisEnd(members);
  const key = members.some((member) => member.vigintiles)
    ? "The box holds the middle half of the calls; a tick marks every 5%."
    : "This source holds no single calls, so only its own figures are drawn.";
  return el(
    "div.distributions",
    el("h4", "Time per call, start-up included"),
    members.map((member) => {
      const text = distributionText(member, members.length > 2);
      return el("div.member", member.badge(), el("div", distributionPlot(member, end), text));
    }),
    el("p.aside", `The axis runs from 0 to ${time(end)}. ${key}`)
  );
}

function nameAndShapes(member) {
  const shapes = member.shapes.map((cells) => ({ cells }));
  return el(
    "div.member",
    member.badge(),
    el(
      "div",
      withAttributes(el("code.full-name", member.name), { tabindex: "0" }),
      member.origin && el("p", `Launched ${member.origin}.`),
      member.evidence.map((sentence) => el("p", sentence)),
      shapes.length > 0 && plainTable(SHAPE_COLUMNS, shapes),
      member.more_shapes > 0 && el("p.aside", `And ${count(member.more_shapes)} more shapes.`)
    )
  );
}

export function kernelDetail({ detail }, letters) {
  if (!detail) {
    return el("p.aside", "The detail of this row was left out to keep the page small. " +
      "The option --kernel prints it.");
  }
  const members = detail.sides.flatMap((side, at) => {
    return side.map((member, index) => {
      const number = side.length > 1 ? index + 1 : "";
      return { ...member, badge: () => sideBadge(letters[at] && letters[at] + number) };
    });
  });
  const notes = [...(detail.why || []), detail.reason, detail.difference];
  return el(
    "div.kernel-detail",
    notes.map((note) => note && el("p", typeset(note))),
    distributions(members),
    roofline(detail.roofline, letters),
    el("h4", members.some((member) => member.shapes.length) ? "Names and launch shapes" : "Names"),
    members.map(nameAndShapes),
    detail.more_members > 0 && el("p.aside", `And ${count(detail.more_members)} more names.`)
  );
}
