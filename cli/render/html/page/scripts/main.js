// Puts the page together. A section whose data the source lacks is null, and is left out.
import { el } from "./dom.js";
import { flameSection } from "./flame.js";
import { historyMain } from "./history.js";
import { kernelRows } from "./kernel_rows.js";
import { KernelTable } from "./kernel_table.js";
import { seriesSection } from "./series.js";
import { breakdownSection, differencesSection, furtherSection } from "./tables.js";
import { timelineSection } from "./timeline/section.js";
import { causesSection, sharesSection } from "./waterfall.js";
import { adviceSection, findingsSection, notesSection, verdictHeader } from "./words.js";

function runMain(data) {
  const rows = kernelRows(data);
  const kernels = new KernelTable(data, rows);
  const showKernel = (index) => kernels.show(index);
  return el(
    "main",
    data.command === "diff" && breakdownSection(data),
    causesSection(data, showKernel),
    sharesSection(data, showKernel),
    data.command === "report" && breakdownSection(data),
    flameSection(data),
    timelineSection(data, rows, showKernel),
    findingsSection(data),
    adviceSection(data),
    seriesSection(data),
    kernels.element,
    differencesSection(data),
    notesSection(data),
    furtherSection(data)
  );
}

function showPage(data) {
  const main = data.command === "history" ? historyMain(data) : runMain(data);
  const header = verdictHeader(data);
  document.body.prepend(header, main, el("footer", `Written by cudelta ${data.version}.`));
  document.title = `${header.querySelector("h1").textContent} · cudelta`;
}

showPage(JSON.parse(document.getElementById("data").textContent));
