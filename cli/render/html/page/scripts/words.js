// The parts of the page that are sentences: the verdict, advice, findings and notes.
import { el, section } from "./dom.js";
import { typeset } from "./figures.js";
import { leftOut } from "./tables.js";

export function sideBadge(letter) {
  return letter && el("span.badge", letter);
}

function runEntry(side) {
  return el("li", sideBadge(side.letter), el("span", side.run));
}

export function verdictHeader(data) {
  const [, answer, figures] = /^(.*?)(?:: (.*))?$/s.exec(typeset(data.headline));
  return el(
    `header.${data.verdict || ""}`,
    el("p.brand", el("b", "cudelta"), ` ${data.command}`),
    el("h1", el("span.answer", answer), figures && [" ", el("span.figures", figures)]),
    data.warning && el("p.warning", el("b", "Warning: "), typeset(data.warning)),
    data.remarks.items.map((text) => el("p.remark", typeset(text))),
    data.sides && el("ul.runs", data.sides.map(runEntry))
  );
}

export function adviceSection({ advice, next_command: command }) {
  if (!advice || !advice.items.length) return null;
  const items = advice.items.map((text) => el("li", typeset(text)));
  const list = el("ol.advice", items);
  const code = command && el("code.full-name", command);
  return section("advice", "What to try next", null, list, code, leftOut(advice));
}

function findingEntry(finding) {
  return el(
    "li",
    el(
      "h3",
      el("span.rule", finding.rule),
      finding.place && [" ", el("span.place", finding.place)],
      finding.cost && [" ", el("span.cost", typeset(finding.cost))]
    ),
    el("p", typeset(finding.evidence)),
    finding.other_places.map((text) => el("p", text)),
    finding.fix && el("p", el("b", "Fix: "), typeset(finding.fix))
  );
}

export function findingsSection({ findings, command, has_timings: hasTimings }) {
  const title = command === "diff" ? "Findings that changed" : "Findings";
  if (findings.items.length) {
    const entries = el("ul.findings", findings.items.map(findingEntry));
    return section("findings", title, null, entries, leftOut(findings));
  }
  if (command === "diff" || !hasTimings) return null;
  return section("findings", title, null, el("p", "None: no one thing stands out."));
}

export function notesSection({ notes }) {
  if (!notes.items.length) return null;
  const items = notes.items.map((text) => el("li", typeset(text)));
  return section("notes", "Notes", null, el("ul.notes", items), leftOut(notes));
}
