"""`export --to digest`, and digests in place of traces."""

import json
import lzma
import shutil
import subprocess
import zlib

import pytest
from made_runs import Run, digest_of, make_digests, make_traces
from pytest import approx

SOURCES = [
    "samples/traces/where-bad.cudelta",
    "samples/traces/preprocess-bad.cudelta",
    "samples/traces/stall-bad.cudelta",
    "tests/fixtures/native/version-1.cudelta",
    "tests/fixtures/kineto/pytorch-2.json",
    "tests/fixtures/nsys-stats/summary.txt",
    "tests/fixtures/counters/details.txt",
    "tests/fixtures/onnxruntime/loop.json",
    "tests/fixtures/trtexec-json/times.json",
    "tests/fixtures/trtexec-log/trt10.log",
    "tests/fixtures/tegrastats/releases.log",
]


def roughly(value):
    """Noise is kept to seven digits."""
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list):
        return [roughly(item) for item in value]
    return approx(value, rel=1e-5) if isinstance(value, (int, float)) else value


def page_data(cudelta, run, folder):
    cudelta.text("report", run, "--html", folder / "page.html")
    text = (folder / "page.html").read_text().replace(str(run), "RUN")
    return json.loads(text.partition('id="data">')[2].partition("</script>")[0])


@pytest.mark.parametrize("source", SOURCES)
def test_a_digest_gives_the_report_of_its_trace(cudelta, root, tmp_path, source):
    """A field that is missing from analyzer/store/fields.c fails this."""
    trace = root / source
    digest = digest_of(cudelta, trace, tmp_path)
    of_trace, of_digest = (
        json.loads(cudelta.text("report", run, "--json").replace(str(run), "RUN"))
        for run in (trace, digest)
    )
    assert of_digest == roughly(of_trace)
    assert page_data(cudelta, digest, tmp_path) == roughly(page_data(cudelta, trace, tmp_path))


def answer(result):
    least = 0.02 * (result["b_ns"] - result["a_ns"])
    most = [cause for cause in result["causes"] if abs(cause["delta_ns"]) > least]
    return result["verdict"], [(cause["kind"], cause["label"]) for cause in most]


@pytest.mark.parametrize("name", ["where-c", "pageable-c", "preprocess-c"])
def test_a_digest_gives_the_verdict_and_causes_of_its_trace(cudelta, root, tmp_path, name):
    traces = [root / f"samples/traces/{name}-{twin}.cudelta" for twin in ("good", "bad")]
    digests = [digest_of(cudelta, trace, tmp_path) for trace in traces]
    wanted = answer(cudelta.json("diff", *traces))
    assert wanted[0] == "slower" and wanted[1]
    for sides in (digests, (digests[0], traces[1]), (traces[0], digests[1])):
        assert answer(cudelta.json("diff", *sides)) == wanted


def test_resnet_takes_under_100_kb(cudelta, root, tmp_path):
    packed = root / "tests/bench/seeds/resnet.sqlite.xz"
    (tmp_path / "resnet.sqlite").write_bytes(lzma.decompress(packed.read_bytes()))
    assert digest_of(cudelta, tmp_path / "resnet.sqlite", tmp_path).stat().st_size < 100_000


def test_a_long_run_takes_hardly_more(cudelta, tmp_path):
    runs = [Run("short", steps=1000, growth_ns=1), Run("long", steps=100_000, growth_ns=1)]
    short, long = make_digests(cudelta, tmp_path, runs)
    assert long.stat().st_size < 2 * short.stat().st_size
    series = [
        page_data(cudelta, run, tmp_path)["sides"][0]["series"]
        for run in (long, long.with_suffix(".cudelta"))
    ]
    assert series[0]["count"] == series[1]["count"] == 100_000
    assert series[0]["points"][-1][0] == approx(series[1]["points"][-1][0], rel=1e-3)


@pytest.mark.parametrize(
    "a, b, verdict",
    [
        (Run("a", steps=20), Run("b", steps=200), "same"),
        (Run("a", steps=20), Run("b", steps=200, scale=1.2), "slower"),
        # A context that grows: B's steps are slower only because it has more of them.
        (Run("a", steps=20, growth_ns=500), Run("b", steps=200, growth_ns=500), "inconclusive"),
        # The same kernels in all, with a wait half as often.
        (Run("a", steps=40), Run("b", steps=20, layers=2), "inconclusive"),
    ],
)
def test_digests_that_were_cut_differently_get_no_verdict(cudelta, tmp_path, a, b, verdict):
    digests = make_digests(cudelta, tmp_path, [a, b])
    for b_side in (digests[1], digests[1].with_suffix(".cudelta")):
        assert cudelta.json("diff", digests[0], b_side)["verdict"] == verdict
    gated = cudelta.run("diff", *digests, "--fail-over", "5%")
    assert gated.returncode == {"same": 0, "slower": 1, "inconclusive": 3}[verdict]
    assert ("be cut anew" in " ".join(gated.stdout.split())) == (verdict == "inconclusive")


def test_a_trace_is_cut_as_the_digest_beside_it_was(cudelta, tmp_path):
    [trace] = make_traces(cudelta, tmp_path, [Run("a", steps=100, growth_ns=1000)])
    digest = digest_of(cudelta, trace, tmp_path, "--to", "30ms")
    result = cudelta.json("diff", digest, trace)
    assert result["a_ns"] == result["b_ns"] and result["b_runs"][0]["steps"]["count"] < 40
    refused = cudelta.run("report", digest, "--to", "50ms")
    assert refused.returncode == 2 and "made with another --to" in refused.stderr


def test_the_same_trace_gives_the_same_bytes_also_through_pipes(cudelta, root, tmp_path):
    trace = root / SOURCES[0]
    command = [*cudelta.command, "export", "-", "--to", "digest", "-o", "-"]
    piped = subprocess.check_output(command, input=trace.read_bytes())
    assert piped == digest_of(cudelta, trace, tmp_path).read_bytes()
    command = [*cudelta.command, "diff", "-", trace, "--json"]
    assert json.loads(subprocess.check_output(command, input=piped))["verdict"] == "same"


@pytest.fixture
def golden(root):
    return root / "tests/fixtures/digest/version-1.digest"


def test_version_1_still_reads(cudelta, golden):
    """Never write these files again. A new version gets its own."""
    wanted = json.loads(golden.with_suffix(".json").read_text())
    report = cudelta.json("report", golden)

    def holds(whole, part):
        if isinstance(part, dict):
            return all(holds(whole[key], item) for key, item in part.items())
        if isinstance(part, list):
            return len(whole) == len(part) and all(map(holds, whole, part))
        return whole == part

    assert [key for key in wanted if not holds(report[key], wanted[key])] == []


@pytest.fixture
def plain(golden):
    """Without its compression, and without the five bytes of its checksum."""
    if not shutil.which("zstd"):
        pytest.skip("needs zstd")
    return subprocess.check_output(["zstd", "-dc", golden])[:-5]


def sealed(body):
    return body + b"\x1a" + zlib.crc32(body).to_bytes(4, "big")


def test_an_unknown_field_is_passed_over_and_a_missing_one_is_empty(cudelta, plain, tmp_path):
    assert plain.count(b"\x68contexts") == 1
    (tmp_path / "d").write_bytes(sealed(plain.replace(b"\x68contexts", b"\x68new_part")))
    assert cudelta.json("report", tmp_path / "d")["steps"]["count"] > 0


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda body: sealed(body.replace(b"digest\x01", b"digest\x02")), "needs a newer cudelta"),
        (lambda body: sealed(body).replace(b"NVIDIA", b"NVIDIB"), "damaged, in 'checksum'"),
        (lambda body: body[:5000], "damaged"),
        (lambda body: sealed(body) * 2, "a file of its own"),
        (lambda body: sealed(body.replace(b"est_lane\x81\x00", b"est_lane\x81\x07")), "'lanes'"),
    ],
)
def test_damage_is_named(cudelta, plain, tmp_path, damage, message):
    (tmp_path / "d").write_bytes(damage(plain))
    done = cudelta.run("report", tmp_path / "d")
    assert done.returncode == 2 and message in done.stderr


def test_a_cut_file_and_an_export_of_events_are_refused(cudelta, golden, tmp_path):
    (tmp_path / "d").write_bytes(golden.read_bytes()[:-100])
    assert "cut off" in cudelta.run("report", tmp_path / "d").stderr
    assert "holds no events" in cudelta.run("export", golden, "--to", "csv", "-o", "-").stderr
