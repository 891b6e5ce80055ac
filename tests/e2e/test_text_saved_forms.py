"""Text as people really save it gives the same result as the clean file."""

import csv
import html
import io
import json
import re

import pytest

BLUR = "void blur<float, (int)3>(const T1 *, T1 *, int)"
KERNELS = {"kernel_launches": 1248, "kernel_ns": 10000000}
REPLAYED = {"kernel_launches": 3, "kernel_ns": 1370000, "memcpy_count": None}
TRACED = {"kernel_launches": 2, "kernel_ns": 66000, "memcpy_count": 2, "memcpy_bytes": 1049016}

# For each fixture, part of its report, worked out from the file and not by cudelta.
FIXTURES = {
    "nsys-stats/summary.txt": {"totals": {**KERNELS, "memcpy_bytes": 42103000}},
    "nsys-stats/summary-2020.txt": {"totals": {**KERNELS, "memcpy_bytes": 41120 * 1024}},
    "nsys-stats/kernels.csv": {"totals": {**KERNELS, "memcpy_count": None}},
    "nsys-stats/combined.txt": {"totals": {**KERNELS, "memcpy_count": 80, "memcpy_bytes": None}},
    "nsys-stats/by-grid.txt": {"totals": KERNELS},
    "nsys-stats/boxed.txt": {"totals": KERNELS},
    "nsys-stats/window.txt": {"totals": KERNELS},
    "nsys-stats/trace.txt": {"totals": TRACED},
    "nsys-stats/trace.csv": {"totals": TRACED},
    "nvprof-text/summary.txt": {"totals": {**KERNELS, "memcpy_count": 80}},
    "nvprof-text/summary.csv": {"totals": {**KERNELS, "memcpy_count": 40}},
    "nvprof-text/summary-cuda8.txt": {"totals": {**KERNELS, "memcpy_count": 0}},
    "nvprof-text/trace.txt": {"totals": {"kernel_ns": 70000, "memcpy_bytes": 1 << 20}},
    "nvprof-text/trace.csv": {"totals": {"kernel_ns": 64000, "memcpy_bytes": 1 << 20}},
    "torch-table/key-averages.txt": {"totals": {"kernel_ns": 8000000, "memcpy_count": 40}},
    "trtexec-log/trt7.log": {"steps": {"gpu_ns": 20000000}, "totals": {"kernel_ns": None}},
    "trtexec-log/trt10.log": {"steps": {"gpu_ns": 2000000}, "environment": {"gpu": "Orin"}},
    "counters/details.txt": {"totals": REPLAYED},
    "counters/details-2021.txt": {"totals": REPLAYED},
    "counters/details.csv": {"totals": REPLAYED},
    "counters/summary.txt": {"totals": REPLAYED},
    "counters/raw.csv": {"totals": REPLAYED, "environment": {"gpu": "Orin"}},
    "nvidia-smi/two-gpus.csv": {
        "system": {"samples": 3, "gpu_load_mean": 60},
        "environment": {"gpu": "NVIDIA A10", "driver": "550.54.14"},
    },
    "tegrastats/releases.log": {"system": {"samples": 5, "gpu_load_mean": 60}},
    "jetson-state/clocks.txt": {"environment": {"power_mode": "MODE_15W_4CORE"}},
    "jetson-state/release.txt": {"environment": {"l4t": "35.4.1"}},
}


def each_line(template):
    return lambda text: "".join(template.format(line) + "\n" for line in text.splitlines())


def amid_output(text):
    return "epoch 1, loss 0.25\n" * 5000 + " 10%\r100%\r\n" + text + "done in 3.5 s\n1 2 3\n"


def in_notebook(text):
    cell = {"cell_type": "code", "outputs": [{"text": text.splitlines(keepends=True)}]}
    return json.dumps({"cells": [cell]}, indent=1, ensure_ascii=False).replace("<", "\\u003c")


FORMS = {
    "program output": amid_output,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line break": lambda text: text.rstrip("\n"),
    "double spacing": lambda text: text.replace("\n", "\n\n"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "powershell code page": lambda text: text.encode().decode("cp437").encode("utf-16"),
    "windows-1252": lambda text: text.replace("\u03bc", "\xb5").encode("cp1252"),
    "micro sign": lambda text: re.sub(r"(?<=[\d ,])[u\u03bc]s\b", "\xb5s", text),
    "greek mu": lambda text: re.sub(r"(?<=[\d ,])us\b", "\u03bcs", text),
    "colour": each_line("\x1b[1;32m{}\x1b[0m\x1b[K"),
    "indented": each_line("    {}  "),
    "quoted": each_line("> > {}"),
    "fenced": lambda text: "Any idea?\n```text\n" + text + "```\nThanks\n",
    "commented": each_line("// {}"),
    "html": lambda text: html.escape(text).replace("  ", "&nbsp; "),
    "no-break spaces": lambda text: text.replace("  ", "\xa0 "),
    "collapsed blanks": lambda text: re.sub("[ \t]+", " ", text),
    "tabs as spaces": lambda text: text.replace("\t", "    "),
    "iso time": each_line("2025-03-04T10:00:00.1234567Z {}"),
    "bracketed time": each_line("[2025-03-04 10:00:00,123] {}"),
    "syslog": each_line("Mar  4 10:00:00 nano bench[812]: {}"),
    "compose": each_line("bench_1  | {}"),
    "torchrun": each_line("[rank0]:{}"),
    "markdown breaks": each_line("{} <br>"),
    "notebook": in_notebook,
    "mpirun": each_line("[1,0]<stdout>:{}"),
}


@pytest.fixture
def read(root):
    return lambda name: (root / "tests/fixtures" / name).read_text(encoding="utf-8")


@pytest.fixture
def report(cudelta, tmp_path):
    def run(content):
        path = tmp_path / "saved"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return cudelta.json("report", path)

    return run


@pytest.mark.parametrize("name", FIXTURES)
def test_clean_file(read, report, name):
    got = report(read(name))
    for section, values in FIXTURES[name].items():
        assert {key: got[section][key] for key in values} == values


@pytest.mark.parametrize("name", FIXTURES)
def test_saved_forms(read, report, name):
    clean = report(read(name))
    assert [form for form, save in FORMS.items() if report(save(read(name))) != clean] == []


def localise(text, group, decimal, size=3):
    """Rewrites every English number of an nsys table."""

    def rewrite(match):
        whole = match.group(1).replace(",", "")
        rest = rf"(\d{{{size}}})+$" if size else r"(\d\d)*\d{3}$"
        grouped = re.sub(rf"(?<=\d)(?={rest})", group, whole)
        return grouped + (match.group(2) or "").replace(".", decimal)

    return re.sub(r"(?<= )(\d[\d,]*)(\.\d+)?(?= )", rewrite, text)


LOCALES = {
    "none": ("", "."),
    "german": (".", ","),
    "decimal comma": ("", ","),
    "french": ("\u202f", ","),
    "russian": ("\xa0", ","),
    "plain space": (" ", ","),
    "swiss": ("\u2019", "."),
    "taiwanese": (",", ".", 4),
    "indian": (",", ".", 0),
}


@pytest.mark.parametrize("name", ["nsys-stats/summary.txt", "nsys-stats/trace.txt"])
@pytest.mark.parametrize("locale", LOCALES)
def test_digit_groups(read, report, name, locale):
    localised = localise(read(name), *LOCALES[locale])
    assert localised != read(name)
    assert report(localised) == report(read(name))


def spreadsheet(text, delimiter, decimal=".", padding=0, **options):
    def cell(value):
        if not re.fullmatch(r"\d+\.\d+", value):
            return value
        return value.rstrip("0").rstrip(".").replace(".", decimal)

    rows = list(csv.reader(io.StringIO(text)))
    width = max(map(len, rows)) + padding
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, **options)
    writer.writerows([*map(cell, row), *[""] * (width - len(row))] for row in rows)
    return out.getvalue()


SPREADSHEETS = {
    "semicolons": lambda text: "sep=;\n" + spreadsheet(text, ";", ","),
    "tabs": lambda text: spreadsheet(text, "\t"),
    "quoted decimal commas": lambda text: spreadsheet(text, ",", ","),
    "all quoted": lambda text: spreadsheet(text, ",", quoting=csv.QUOTE_ALL),
    "empty columns and rows": lambda text: spreadsheet(text + "\n\n", ";", padding=2),
    "unsplit": lambda text: each_line('"{}"')(text.replace('"', '""')),
}


@pytest.mark.parametrize("name", [name for name in FIXTURES if name.endswith(".csv")])
@pytest.mark.parametrize("form", SPREADSHEETS)
def test_spreadsheets(read, report, name, form):
    got, clean = report(SPREADSHEETS[form](read(name))), report(read(name))
    assert (got["totals"], got["kernels"]) == (clean["totals"], clean["kernels"])


def test_names_keep_their_commas_and_spaces(read, report):
    for name in ["summary.txt", "kernels.csv", "boxed.txt", "window.txt", "by-grid.txt"]:
        kernel = report(read("nsys-stats/" + name))["kernels"][0]
        assert (kernel["name"], kernel["calls"], kernel["total_ns"]) == (BLUR, 1200, 7500000)


def test_layer_names_may_hold_numbers(read, report):
    layers = report(read("trtexec-log/trt7.log"))["layers"]
    got = [(layer["name"], layer["total_ns"]) for layer in layers]
    assert got == [("conv 1 + relu 1", 2400000000), ("102", 800000000)]
