"""Slowdowns planted on the host, or in the backward pass."""

import pytest
from e2e.test_host_causes import TestFirstRow  # noqa: F401

pytestmark = pytest.mark.alone


@pytest.mark.parametrize(
    ("workload", "label", "detail"),
    [
        ("host_causes.py tokenizer", "encode()", "running"),
        ("host_causes.py lock", "flush_log()", "blocked on a lock"),
        ("host_causes.py recompilation", "step()", "compiling"),
        ("host_causes.py backward", "look_up()", "IndexBackward0"),
        ("slow_resize.cu", "vision::resize()", "running"),
    ],
)
def test_the_first_row_is_the_planted_cause(cudelta, recorded, workload, label, detail):
    good = f"tests/gpu/workloads/{workload}"
    diff = cudelta.json("diff", *recorded(workload.split()[-1], good=good, bad=f"{good} --bad"))
    first = diff["breakdown"]["rows"][0]
    assert (diff["verdict"], first["label"]) == ("slower", label)
    assert detail in first["detail"]
