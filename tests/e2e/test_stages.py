"""The stages after accounting stay apart: no run reaches them, and only the view has sentences."""

import re

import pytest


def sources(root, *folders):
    found = {
        path.relative_to(root): path.read_text()
        for folder in folders
        for path in (root / folder).rglob("*.[ch]")
    }
    assert found
    return found


def test_no_output_includes_another(root):
    for path, text in sources(root, "cli/render").items():
        assert set(re.findall(r'#include "cli/render/(\w+)/', text)) <= {path.parts[2]}, path


def test_includes_point_away_from_the_outputs(root):
    for folder, later in [
        ("analyzer", "cli/"),
        ("cli/view", "cli/render/"),
        ("analyzer/compare", "analyzer/rules/"),
        ("analyzer/digest", "analyzer/rules/"),
    ]:
        for path, text in sources(root, folder).items():
            assert f'#include "{later}' not in text, path


def test_rules_and_outputs_know_no_run(root):
    for path, text in sources(root, "analyzer/rules", "cli/view", "cli/render").items():
        assert not re.search(r"struct run\b|->run\b", text), path


@pytest.mark.parametrize("form", [["--all"], ["--json"], ["--kernel", "*"], ["--html"]])
@pytest.mark.parametrize(
    "command",
    [
        "diff samples/traces/stall-good.cudelta samples/traces/stall-bad.cudelta",
        "diff tests/fixtures/trtexec-log/trt7.log tests/fixtures/trtexec-log/trt10.log",
        "report tests/fixtures/kineto/pytorch-2.json",
        "report tests/fixtures/nvprof-text/summary.txt",
        "report tests/fixtures/tegrastats/releases.log",
    ],
)
def test_a_digest_outlives_its_run(cudelta, root, tmp_path, command, form):
    """Runs are freed before anything is shown, and glibc here overwrites what is freed."""
    page = tmp_path / "page.html"
    arguments = [*command.split(), *form, *([page] if form == ["--html"] else [])]

    def shown(fill):
        env = {"MALLOC_PERTURB_": fill, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
        return cudelta.text(*arguments, cwd=root, env=env) or page.read_text()

    assert shown("65") == shown("66")


def test_a_finding_has_the_numbers_of_its_evidence(cudelta, root):
    report = cudelta.json("report", root / "samples/traces/stall-bad.cudelta")
    stall = next(finding for finding in report["findings"] if finding["rule"] == "sync-stall")
    assert stall["values"]["waits"] > 1
    assert stall["evidence"].startswith(f"{stall['values']['waits']} waits")


def test_every_value_of_a_rule_is_documented(root):
    manual = (root / "docs/findings.md").read_text().partition("## Values")[2]
    documented = set(re.findall(r"`([\w-]+)`", manual))
    for path, text in sources(root, "analyzer/rules").items():
        named = re.findall(r'(?:_VALUE\(|\.name = |\.variant = )\s*"([\w-]+)"', text)
        assert set(named) <= documented, path
