"""One binary records everything with each CUPTI.

The libraries come from the folder CUDELTA_TEST_CUPTIS, or from an installed Nsight Compute.
"""

import glob
import os

import pytest
from exported import Trace

NSIGHT = "/opt/nvidia/nsight-compute/*/host/target-linux-x64"
MODES = {"11.8": "mixed", "12.4": "callbacks", "12.9": "activity", "13.0": "activity"}


@pytest.fixture
def traced(recording, workloads, cudelta):
    def get(version, graphs="nodes", source="every_record.cu", **variables):
        def make(folder):
            libraries = os.environ.get("CUDELTA_TEST_CUPTIS", NSIGHT)
            found = glob.glob(f"{libraries}/libcupti.so.{version}") or pytest.skip("no such CUPTI")
            workload, trace = f"tests/gpu/workloads/{source}", folder / "run.cudelta"
            chosen = {"CUDELTA_CUPTI": found[0], "CUDELTA_GRAPHS": graphs}
            workloads.record(workload, trace, **chosen, **variables)

        name = f"cupti-{version}-{graphs}-{source.split('.')[0]}"
        return Trace(cudelta, recording(name, make) / "run.cudelta")

    return get


@pytest.mark.parametrize("version, mode", MODES.items())
def test_every_kind_of_record(traced, version, mode):
    trace = traced(version)
    assert trace.is_whole
    assert (trace.facts["cupti"], trace.facts["capture_mode"]) == (version, mode)
    assert trace.events("kernel", "label, grid_x, block_x, shared_bytes, range_name") == [
        ("scale", 4, 128, 256, "everything"),
        ("scale", 1, 64, 0, "everything"),
        *[("in_graph", 1, 32, 0, "everything")] * 6,
    ]
    assert trace.rows(
        "SELECT launch.name, count(*) FROM events AS work JOIN events AS launch"
        " ON launch.id = work.parent WHERE work.stream IS NOT NULL GROUP BY 1"
    ) == [("cudaGraphLaunch", 6), ("cudaLaunchKernel", 2), ("cudaMemcpy", 2), ("cudaMemset", 1)]
    assert trace.events("copy", "bytes, source_memory, destination_memory") == [
        (4096, "pageable", "device"),
        (2048, "device", "pinned"),
    ]
    assert trace.events("memset", "bytes") == [8192]
    assert trace.events("allocation", "name, bytes") == [
        ("device", 8192),
        ("pinned", 2048),
        ("mapped", 1024),
        ("managed", 65536),
    ]
    assert set(trace.events("migration", "direction")) == {"host to device", "device to host"}


@pytest.mark.parametrize("version", MODES)
def test_whole_graphs(traced, version):
    trace = traced(version, "whole")
    assert (trace.kernels, len(trace.events("graph", "id"))) == (2, 2)


def test_cupti_too_old_for_the_gpu_is_refused(traced):
    trace = traced("11.4")
    if trace.kernels:
        pytest.skip("CUPTI 11.4 knows this GPU")
    assert "too old for this GPU" in trace.notices


@pytest.mark.parametrize("version", MODES)
def test_pytorch_kernels_have_one_launch_each(traced, version):
    trace = traced(version, source="models.py encoder 5")
    launches = trace.events("kernel", "parent")
    assert trace.is_whole
    assert None not in launches
    assert len(set(launches)) == len(launches) > 500
    assert len(launches) == sum("LaunchKernel" in name for name in trace.events("call", "name"))


@pytest.mark.parametrize("version", MODES)
def test_window_holds_a_graph_that_was_made_before_it(traced, version):
    window = {"CUDELTA_DELAY": "8s", "CUDELTA_DURATION": "1s"}
    trace = traced(version, source="launches.cu graph 1200 10000", **window)
    assert trace.is_whole
    assert 0 < trace.kernels < 200
    assert "cudaGraphInstantiateWithFlags" not in trace.events("call", "name")
    has_work = trace.rows(
        "SELECT id IN (SELECT parent FROM events WHERE kind = 'kernel' AND parent IS NOT NULL)"
        " FROM events WHERE name = 'cudaGraphLaunch' ORDER BY start_ns"
    )
    # The host is up to five launches ahead, whose work ends after the window.
    assert set(has_work[1:-6]) == {(1,)}


def test_window_holds_launches_through_the_driver(traced):
    window = {"CUDELTA_DELAY": "10s", "CUDELTA_DURATION": "500ms"}
    trace = traced("13.0", source="for_a_while.py 12", **window)
    assert trace.is_whole
    assert set(trace.events("call", "name")) == {"cuLaunchKernel"}
    assert set(trace.events("call", "site_function")) <= {"<module>", None}
    assert any(trace.events("call", "site_line"))
