"""From the cubins that the driver loads to the facts of the kernels that ran."""

import re
from pathlib import Path

import pytest

CUBINS = Path(__file__).resolve().parents[1] / "fixtures" / "cubin"


def run(lab, steps, **variables):
    return lab.run(re.sub("(load|compile) ", rf"\1 {CUBINS}/", steps), **variables)


# ptxas -v reports the frames, and 4 bytes for each spill; on sm_110, 8 for four of them.
@pytest.mark.parametrize(
    ("cubin", "registers", "expected"),
    [
        ("11.8-sm_53", 48, dict(sm=53, ptx=53, toolkit=11080, cap=0, frame=0, spills=0)),
        ("11.8-sm_72-capped", 32, dict(sm=72, ptx=72, toolkit=11080, cap=32, frame=128, spills=-1)),
        ("11.8-sm_87", 48, dict(sm=87, ptx=72, toolkit=11080, cap=0, frame=0, spills=0)),
        ("12.6-sm_87-capped", 32, dict(sm=87, toolkit=12060, cap=32, frame=128, spills=119)),
        ("12.6-sm_90", 48, dict(sm=90, ptx=90, toolkit=12060, cap=0, frame=0, spills=0)),
        ("12.9-sm_120", 48, dict(sm=120, ptx=90, toolkit=12090, cap=0, frame=0, spills=0)),
        ("13.0-sm_87-capped", 32, dict(sm=87, toolkit=13000, cap=32, frame=128, spills=119)),
        ("13.0-sm_90", 48, dict(sm=90, ptx=75, toolkit=13000, cap=0, frame=0, spills=0)),
        ("13.0-sm_110-capped", 32, dict(sm=110, ptx=90, cap=32, frame=120, spills=113)),
    ],
)
def test_each_toolkit_and_architecture(lab, cubin, registers, expected):
    outcome = run(lab, f"load {cubin}.cubin kernel hungry {registers} launch 1 100 sync")
    assert outcome.kernels["hungry"]["code"].items() >= expected.items()


@pytest.mark.parametrize("cupti", ["10.2", "13.0"])
def test_an_array_is_no_spill_and_a_launch_may_round_its_registers_up(lab, cupti):
    steps = "load 13.0-sm_90.cubin kernel local_array 40 launch 1 100 kernel plain 16 launch 1 100"
    kernels = run(lab, f"{steps} sync", cupti=cupti).kernels
    assert kernels["local_array"]["code"].items() >= {"frame": 128, "spills": 0}.items()
    # Traces of every release are compared by this number.
    assert kernels["plain"]["code"]["hash"] == "0f1b9c6c32a0b84f"


def test_one_name_in_several_modules(lab):
    def code(*cubins):
        loads = "".join(f"load {cubin}.cubin " for cubin in cubins)
        return run(lab, f"{loads} kernel hungry 48 launch 2 100 sync").kernels["hungry"]["code"]

    alone = code("13.0-sm_90")
    assert code("13.0-sm_90", "13.0-sm_87-capped", "13.0-sm_90") == alone
    assert code("11.8-sm_87", "13.0-sm_90")["variants"] == 2


def test_the_trace_holds_only_the_kernels_that_ran(lab):
    outcome = run(lab, "load 13.0-sm_90.cubin kernel other 16 launch 1 100 sync")
    assert outcome.kernels == {"other": {"name": "other", "operands": []}}


@pytest.mark.parametrize(
    ("loads", "is_jit"),
    [
        ("compile 13.0-sm_87-capped.cubin", True),
        # Eager loading compiles long before it loads.
        ("compile kernels.cu sleep 50 load 13.0-sm_90.cubin", True),
        ("compile kernels.cu sleep 50 load 13.0-sm_87-capped.cubin", False),
        ("compile kernels.cu load 11.8-sm_87.cubin", False),
        ("load 13.0-sm_90.cubin", False),
        ("load 13.0-sm_90.cubin compile kernels.cu", False),
    ],
)
def test_code_that_the_driver_compiled(lab, loads, is_jit):
    outcome = run(lab, f"{loads} kernel plain 16 launch 1 100 sync")
    assert outcome.kernels["plain"]["code"]["jit"] == is_jit


def test_no_code(lab):
    steps = f"load {CUBINS}/13.0-sm_90.cubin kernel plain 16 launch 1 100 sync"
    assert "code" not in lab.record("--no-code", "--", *lab.host(steps)).kernels["plain"]


def test_a_module_that_is_no_cubin_costs_only_its_own_facts(lab):
    outcome = run(lab, "load kernels.cu load 13.0-sm_90.cubin kernel plain 16 launch 1 100 sync")
    assert (outcome.status, outcome.notices) == (0, [])
    assert outcome.kernels["plain"]["code"]["sm"] == 90
    assert "no 64-bit cubin" in outcome.trace.facts["not_checked.code"]
