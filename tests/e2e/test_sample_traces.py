"""The traces in samples/traces/, which were recorded on a GPU from the samples beside them."""

import itertools
import json
import re
from pathlib import Path

import pytest
import second_reader
from sampled import Sampled

RULES = {"pageable": "pageable-copy", "stall": "sync-stall", "preprocess": "host-bound"}
both_languages = pytest.mark.parametrize("language", ["py", "cu"])


@pytest.fixture
def traces(root):
    """traces("where.py") gives the good variant's trace and the bad one's."""

    def get(sample):
        stem = sample.replace(".py", "").replace(".cu", "-c")
        return [root / f"samples/traces/{stem}-{variant}.cudelta" for variant in ("good", "bad")]

    return get


def steady_findings(report):
    return {found["rule"]: found for found in report["findings"] if found["phase"] == "steady"}


def place_of(site, root):
    """The function and the text of the line that a site names in samples/."""
    lines = (root / "samples" / Path(site["file"]).name).read_text().splitlines()
    return site["function"], lines[site["line"] - 1].strip()


class TestPlantedFaults:
    """Each fault is found in its bad variant, at its line, and not in the good one."""

    @both_languages
    def test_diff_puts_where_first(self, cudelta, traces, language):
        diff = cudelta.json("diff", *traces(f"where.{language}"))
        assert diff["verdict"] == "slower"
        first = diff["causes"][0]
        assert first["kind"] == "kernel"
        assert "where" in first["label"]
        assert first["delta_ns"] == pytest.approx(diff["b_ns"] - diff["a_ns"], rel=0.1)

    @both_languages
    @pytest.mark.parametrize("sample", RULES)
    def test_only_the_bad_variant_is_flagged(self, cudelta, traces, sample, language):
        good, bad = (cudelta.json("report", trace) for trace in traces(f"{sample}.{language}"))
        assert RULES[sample] in steady_findings(bad)
        assert not steady_findings(good).keys() & set(RULES.values())

    @both_languages
    @pytest.mark.parametrize("sample", RULES)
    def test_diff_blames_the_planted_fault(self, cudelta, traces, sample, language):
        diff = cudelta.json("diff", *traces(f"{sample}.{language}"))
        assert diff["verdict"] == "slower"
        assert diff["findings"][0]["rule"] == RULES[sample]

    @pytest.mark.parametrize(
        "sample, function, line",
        [
            ("pageable", "make_thumbnails", 'batch = frames.to("cuda", non_blocking=True)'),
            ("stall", "forward", "peaks.append(peak.item() if bad else peak)"),
            ("preprocess", "load_batch", "return shrink(frames).cuda()"),
        ],
    )
    def test_finding_names_its_line(self, cudelta, traces, root, sample, function, line):
        _, bad = traces(f"{sample}.py")
        finding = steady_findings(cudelta.json("report", bad))[RULES[sample]]
        # Host samples name the code itself, and call sites only the call that follows it.
        if sample == "preprocess" and Sampled(bad).readings:
            function = "shrink"
            line = "return torch.nn.functional.avg_pool2d(images.float(), 8) / 255"
        assert place_of(finding["site"], root) == (function, line)

    def test_where_kernel_names_its_line(self, cudelta, traces, root):
        for trace in traces("where.py"):
            [where] = [k for k in cudelta.json("report", trace)["kernels"] if "where" in k["label"]]
            line = "return torch.where(mask, background, frames)"
            assert place_of(where["site"], root) == ("postprocess", line)

    @pytest.mark.parametrize("sample", RULES)
    def test_finding_names_its_program_and_function_in_c(self, cudelta, traces, sample):
        _, bad = traces(f"{sample}.cu")
        site = steady_findings(cudelta.json("report", bad))[RULES[sample]]["site"]
        assert (site["file"], site["function"]) == (sample, "main")

    @both_languages
    @pytest.mark.parametrize("sample", ["where", *RULES])
    def test_trace_names_no_host_and_no_folder(self, traces, sample, language):
        for trace in traces(f"{sample}.{language}"):
            chunks = second_reader.read_trace(trace.read_bytes())
            assert {chunk["process"][0]["host"] for chunk in chunks} == {""}
            assert not re.findall(r'"[^"]*/[^"]*"', json.dumps(chunks))


def test_with_deep_where_names_its_operand_and_counters(cudelta, traces):
    diff = cudelta.json("diff", *traces("where-deep"))
    operand, counters = diff["kernels"][0]["why"]
    assert operand == "operand 2 is no longer contiguous: strides (..., 3840, 1) -> (..., 1, 2160)"
    assert "x the instructions" in counters
    assert (diff["verdict"], diff["findings"][0]["rule"]) == ("slower", "layout-change")
    assert all(run["complete"] for run in diff["a_runs"] + diff["b_runs"])


def test_a_digest_keeps_the_reasons(cudelta, traces, tmp_path):
    digests = [tmp_path / "a.digest", tmp_path / "b.digest"]
    for trace, digest in zip(traces("where-deep"), digests):
        cudelta.text("export", trace, "--to", "digest", "-o", digest)
    whole, saved = (cudelta.json("diff", *sides) for sides in (traces("where-deep"), digests))
    assert saved["kernels"][0]["why"] == whole["kernels"][0]["why"] != []


def kernel_totals(chunks):
    kernel = 0
    durations = [
        op["duration"]
        for chunk in chunks
        for op in chunk.get("ops", [])
        if chunk["works"][op["work"]]["kind"] == kernel
    ]
    return len(durations), sum(durations)


def test_damage_costs_only_the_damaged_chunk(cudelta, traces, tmp_path):
    """The second reader says what each chunk holds. A unit test damages every byte."""
    whole = traces("preprocess.py")[1].read_bytes()
    chunks = second_reader.read_trace(whole)
    assert sum("ops" in chunk for chunk in chunks) > 1
    sizes = (head["size"] + head["stored_size"] for head, _ in second_reader.split_chunks(whole))
    bounds = [0, *itertools.accumulate(sizes)]

    def check(damaged, intact_chunks):
        path = tmp_path / "damaged.cudelta"
        path.write_bytes(damaged)
        report = cudelta.json("report", path)
        totals = report["totals"]
        assert not report["complete"]
        assert (totals["kernel_launches"], totals["kernel_ns"]) == kernel_totals(intact_chunks)

    for index, (start, end) in enumerate(zip(bounds, bounds[1:])):
        for at in start + 1, start + 20, (start + end) // 2, end - 1:
            flipped = whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :]
            check(flipped, chunks[:index] + chunks[index + 1 :])
            if index > 0:
                check(whole[:at], chunks[:index])
