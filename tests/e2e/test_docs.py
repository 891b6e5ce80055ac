"""The manual says what the program does."""

import re


def test_the_readmes_diff_is_real(cudelta, root):
    command, *shown = re.search(
        r"```\n\$ cudelta (.*?)```", (root / "README.md").read_text(), re.DOTALL
    )[1].splitlines()
    printed = cudelta.text(*command.split(), cwd=root, env={"COLUMNS": "80"}).splitlines()
    assert len(shown) > 5
    assert [line for line in shown if line not in printed] == []


def keys_in(value):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item)}
    if not isinstance(value, dict):
        return set()
    named_elsewhere = {"environment", "idle_ns"}
    inner = [
        item for key, item in value.items() if key not in named_elsewhere or isinstance(item, list)
    ]
    return set(value) | keys_in(inner)


def test_every_json_key_is_documented(cudelta, root):
    stalls = [root / f"samples/traces/stall-{twin}.cudelta" for twin in ("good", "bad")]
    results = [
        cudelta.json("diff", *stalls),
        cudelta.json("report", stalls[1]),
        cudelta.json("report", root / "tests/fixtures/trtexec-log/trt10.log"),
        cudelta.json("report", root / "tests/fixtures/kineto/pytorch-2.json"),
    ]
    manual = "".join((root / "docs" / page).read_text() for page in ("json.md", "findings.md"))
    assert keys_in(results) - set(re.findall(r"`(\w+)`", manual)) == set()
