"""From the cubins that the driver loads to the facts of the kernels that ran."""

import re
from pathlib import Path

import pytest

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
CUBINS = FIXTURES / "cubin"


def run(lab, steps, **variables):
    steps = re.sub(r"\S+\.fatbin", rf"{FIXTURES}/fatbin/\g<0>", steps)
    return lab.run(re.sub(r"\S+\.cu(bin)?\b", rf"{CUBINS}/\g<0>", steps), **variables)


def code_after(lab, loads, **variables):
    outcome = run(lab, f"{loads} kernel hungry 48 launch 2 100 sync", **variables)
    assert (outcome.status, outcome.notices) == (0, [])
    return outcome.kernels["hungry"].get("code")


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
    alone = code_after(lab, "load 13.0-sm_90.cubin")
    again = "load 13.0-sm_90.cubin load 13.0-sm_87-capped.cubin load 13.0-sm_90.cubin"
    assert code_after(lab, again) == alone
    assert code_after(lab, "load 11.8-sm_87.cubin load 13.0-sm_90.cubin")["variants"] == 2


# Where CUPTI is asked to show it, this module gives the kernel a second variant, or its only one.
LATER = "load 11.8-sm_87.cubin"


@pytest.mark.parametrize("image", ["lz4.fatbin", "zstd.fatbin", "plain.fatbin", "12.6-sm_90.cubin"])
def test_a_library_is_read_without_cupti_and_its_copies(lab, image):
    assert code_after(lab, f"library {image} {LATER}") == code_after(lab, "load 12.6-sm_90.cubin")


def test_the_cubin_is_chosen_as_the_driver_chooses(lab):
    assert code_after(lab, "library zstd.fatbin", STAND_IN_GPUS="87 87")["sm"] == 87
    assert code_after(lab, "library specific.fatbin")["cap"] == 32


@pytest.mark.parametrize(
    ("load", "variables"),
    [
        ("library other.fatbin", {}),
        ("library twice.fatbin", {}),
        ("library 13.0-sm_87-capped.cubin", {}),
        ("library kernels.cu", {}),
        ("library_file", {}),
        ("library other.fatbin library zstd.fatbin", {}),
        ("library zstd.fatbin", {"CUDA_FORCE_PTX_JIT": "1"}),
        ("library zstd.fatbin", {"STAND_IN_GPUS": "90 87"}),
        ("library zstd.fatbin", {"STAND_IN_FAULT": "bad library"}),
        ("library 12.9-sm_120.cubin", {"STAND_IN_GPUS": "120"}),
    ],
)
def test_cupti_shows_the_module_where_the_drivers_choice_is_in_doubt(lab, load, variables):
    assert code_after(lab, f"{load} {LATER}", **variables) == code_after(lab, LATER)


@pytest.mark.parametrize(
    "loads",
    [
        "module 11.8-sm_87.cubin",
        "eager 11.8-sm_87.cubin",
        f"library other.fatbin {LATER}",
    ],
)
def test_cupti_shows_modules_again_after_a_library_was_read(lab, loads):
    assert code_after(lab, f"library zstd.fatbin {loads}")["variants"] == 2


def test_cupti_stops_showing_modules_when_a_call_that_loads_one_ends(lab):
    loads = f"library zstd.fatbin module 12.6-sm_90.cubin {LATER}"
    assert code_after(lab, loads) == code_after(lab, "load 12.6-sm_90.cubin")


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
    cubin = CUBINS / "13.0-sm_90.cubin"
    steps = f"library {cubin} module {cubin} kernel plain 16 launch 1 100 sync"
    assert "code" not in lab.record("--no-code", "--", *lab.host(steps)).kernels["plain"]


def test_a_module_that_is_no_cubin_costs_only_its_own_facts(lab):
    outcome = run(lab, "load kernels.cu load 13.0-sm_90.cubin kernel plain 16 launch 1 100 sync")
    assert (outcome.status, outcome.notices) == (0, [])
    assert outcome.kernels["plain"]["code"]["sm"] == 90
    assert "no 64-bit cubin" in outcome.trace.facts["not_checked.code"]
