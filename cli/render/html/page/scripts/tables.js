// Tables whose cells come ready-made, and the notice under any list that had to be cut.
import { button, disclosure, el, section, withAttributes } from "./dom.js";
import { count, typeset } from "./figures.js";

export function leftOut(list) {
  if (!list.omitted) return null;
  return el("p.aside", `${count(list.omitted)} more left out to keep the page small; see --json.`);
}

// A table that is too wide scrolls by itself, and the page does not.
export function scrolling(table) {
  return el("div.scrolls", table);
}

export function headerCell(spec, ...children) {
  return withAttributes(el(`th.${spec}`, children), { scope: "col" });
}

// Columns are {title, is_text}, and rows {cells, notes, is_marked}. Empty columns are left out.
export function plainTable(columns, rows) {
  const used = [...columns.keys()].filter((at) => rows.some((row) => row.cells[at]));
  const kindOf = (at) => (columns[at].is_text ? "text" : "number");
  const noted = Math.max(0, columns.findIndex((column) => column.is_text));
  const cellOf = (row, at) => {
    const text = columns[at].is_text ? row.cells[at] : typeset(row.cells[at]);
    const notes = at === noted && (row.notes || []).map((note) => el("div.note", typeset(note)));
    return el(`td.${kindOf(at)}`, text, notes);
  };
  const head = el("tr", used.map((at) => headerCell(kindOf(at), columns[at].title)));
  const body = rows.map((row) => {
    return el(row.is_marked ? "tr.marked" : "tr", used.map((at) => cellOf(row, at)));
  });
  return scrolling(el("table.plain", el("thead", head), el("tbody", body)));
}

export function breakdownSection({ breakdown }) {
  if (!breakdown.rows.items.length) return null;
  const table = plainTable(breakdown.columns, breakdown.rows.items);
  return section("breakdown", breakdown.title, null, table, leftOut(breakdown.rows));
}

export function differencesSection({ differences }) {
  if (!differences || !differences.rows.items.length) return null;
  const table = plainTable(differences.columns, differences.rows.items);
  const folded = [...table.querySelectorAll("tbody tr")].slice(differences.usual_rows);
  for (const row of folded) row.hidden = true;
  const more = button("more", `Show ${count(folded.length)} more`, () => {
    for (const row of folded) row.hidden = false;
    withAttributes(folded[0], { tabindex: "-1" }).focus();
    more.remove();
  });
  const rest = [folded.length > 0 && more, leftOut(differences.rows)];
  return section("environment", "Environment", null, table, rest);
}

export function furtherSection({ tables }) {
  const entries = tables.map((table) => {
    const content = [plainTable(table.columns, table.rows.items), leftOut(table.rows)];
    return Object.assign(disclosure(table.title, content), { open: table.is_open });
  });
  return entries.length ? section("further", "More figures", null, entries) : null;
}
