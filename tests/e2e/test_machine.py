"""The tracer's view of the machine, on made-up sysfs trees and a stand-in NVML."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from jetson_trees import TREES, lay_out

MHZ = 10**6
GAUGES = (
    "gpu_load gpu_hz gpu_max_hz emc_load emc_hz emc_max_hz cpu_load cpu_peak_load cpu_hz "
    "cpu_max_hz dla_active temperature throttle process_cpu_ns"
)
THERMAL, POWER, OVER_CURRENT = 1, 2, 4


class Probe:
    def __init__(self, command, env):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", env=env
        )

    def ask(self, command):
        print(command, file=self.process.stdin, flush=True)
        answer = {}
        for line in iter(self.process.stdout.readline, "\n"):
            assert line, f"the probe failed at {command}"
            key, value = line.rstrip("\n").split("=", 1)
            answer[key] = value
        return answer

    def facts(self, gpu="b"):
        self.ask("gpu " + gpu * 16)
        return self.ask("facts")

    def read(self):
        names = GAUGES.split()
        return {names[int(gauge)]: int(value) for gauge, value in self.ask("read").items()}


@pytest.fixture
def tree():
    """A folder that an unprivileged user can enter, which tmp_path is not."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        folder.chmod(0o755)
        yield folder
        if (folder / "sys/kernel/debug").exists():
            (folder / "sys/kernel/debug").chmod(0o700)


@pytest.fixture
def nvml(cudelta):
    return cudelta.build / "tests/nvml/libnvidia-ml.so.1"


@pytest.fixture
def start(cudelta, tree, nvml):
    probes = []

    def start_probe(files, *args, program=cudelta.build / "tests/machine_probe", **env):
        env = {**os.environ, "LD_LIBRARY_PATH": str(nvml.parent), **env}
        probes.append(Probe([*cudelta.emulator, program, lay_out(tree, files), *args], env))
        return probes[-1]

    yield start_probe
    for probe in probes:
        probe.process.communicate(timeout=30)
        assert probe.process.returncode == 0


def not_checked(facts):
    keys = {key.split(".", 1)[1] for key in facts if key.startswith("not_checked.")}
    return keys - {"mitigations", "cpu_affinity"}


def assert_holds(got, **expected):
    assert {key: got.get(key) for key in expected} == expected


BOARDS = [
    # name, SoC, L4T, power mode, GPU MHz, EMC MHz, its limit, active DLAs
    ("nano", "tegra210", "32.7.1", "MAXN", 921, 1600, 1600, None),
    ("tx2", "tegra186", "32.4.4", "MAXQ", 1300, 1200, 1331, None),
    ("xavier", "tegra194", "35.4.1", "MODE_15W_6CORE", 1109, 1600, 1600, 1),
    ("orin", "tegra234", "36.4.3", "MODE_30W", 612, 2000, 3199, 1),
    ("thor", "tegra264", "38.2.1", "120W", 1575, 2750, 4266, None),
]


@pytest.mark.parametrize("is_root", [True, False], ids=["root", "user"])
@pytest.mark.parametrize("board", BOARDS, ids=[board[0] for board in BOARDS])
def test_each_jetson(start, tree, nvml, board, is_root):
    name, soc, l4t, mode, gpu, emc, emc_max, dlas = board
    shutil.copy(nvml, tree)
    probe = start(TREES[name], LD_LIBRARY_PATH=str(tree))
    if not is_root:
        (tree / "sys/kernel/debug").chmod(0)
        probe.ask("drop root")
    facts, reading = probe.facts(), probe.read()
    assert_holds(facts, soc=soc, l4t=l4t, power_mode=mode, os="Ubuntu 20.04.6 LTS", container="no")
    assert_holds(facts, cpus_online="4", cpu_governor="schedutil", gpu_min_hz="100000000")
    assert facts["board"] == TREES[name]["proc/device-tree/model"].rstrip("\0")
    assert_holds(reading, gpu_hz=gpu * MHZ, gpu_max_hz=gpu * MHZ, temperature=47500, throttle=0)
    assert_holds(reading, cpu_hz=1400 * MHZ, cpu_max_hz=1479 * MHZ, dla_active=dlas)
    assert reading["gpu_load"] == (970 if name == "thor" else 990)
    assert ("driver" in facts) == (name == "thor"), "only Thor needs NVML"
    assert facts.get("emc_override") == ("0" if is_root else None)
    if is_root or name == "thor":
        assert_holds(reading, emc_hz=emc * MHZ, emc_max_hz=emc_max * MHZ)
        assert name == "thor" or reading["emc_load"] == 250
        assert not_checked(facts) == set()
    else:
        assert_holds(reading, emc_hz=None, emc_max_hz=None, emc_load=None)
        assert not_checked(facts) == {"emc_hz"}
        assert facts["not_checked.emc_hz"] == "needs root"


def test_the_device_tree_is_named_by_its_source_or_its_board(start):
    assert start(TREES["orin"]).facts()["device_tree"] == "nvidia,p3737-0000+p3701-0005"
    assert start(TREES["nano"]).facts()["device_tree"] == "tegra210-p3448-0000.dts"


def test_a_container_on_a_jetson_says_what_to_mount(start):
    hidden = ("proc/device-tree", "etc/nv", "var", "sys/kernel/debug")
    files = {name: text for name, text in TREES["xavier"].items() if not name.startswith(hidden)}
    facts = start({**files, ".dockerenv": ""}).facts()
    assert_holds(facts, soc="tegra194", container="yes")
    assert not_checked(facts) == {"board", "device_tree", "l4t", "power_mode", "emc_hz"}
    assert "/sys/kernel/debug" in facts["not_checked.emc_hz"]


def test_throttling_is_what_happens_during_the_run(start, tree):
    probe = start(TREES["orin"])
    assert probe.read()["throttle"] == 0
    lay_out(tree, {"sys/class/hwmon/hwmon3/oc3_event_cnt": 41})
    assert probe.read()["throttle"] == OVER_CURRENT
    lay_out(tree, {"sys/class/thermal/cooling_device1/cur_state": 3})
    assert probe.read()["throttle"] == THERMAL


def test_raw_memory_activity_is_no_load(start):
    activity = "sys/kernel/debug/bpmp/debug/actmon/mc_all_avg_activity"
    assert "emc_load" not in start({**TREES["orin"], activity: 26_800_000}).read()


def test_gpu_whose_files_appear_at_its_first_use(start, tree):
    probe = start({name: text for name, text in TREES["orin"].items() if "devfreq" not in name})
    assert "gpu_hz" not in probe.read()
    lay_out(tree, TREES["orin"])
    assert not_checked(probe.facts()) == set()
    assert_holds(probe.read(), gpu_hz=612 * MHZ, gpu_load=990)


def test_thor_pinned_by_its_limits_and_with_a_nameless_driver(start):
    files = {"sys/class/devfreq/bwmgr/min_freq": 4266 * MHZ, "sys/module/nvidia/version": "Temp"}
    assert_holds(start({**TREES["thor"], **files}).facts(), emc_override="1", driver="535.104.05")


@pytest.mark.parametrize(
    "reasons, throttle",
    [("0x8", OVER_CURRENT), ("0x48", THERMAL), ("0x200", POWER), ("0x400", 0)],
)
def test_each_reason_for_throttling(start, reasons, throttle):
    probe = start({}, STAND_IN_REASONS=reasons)
    probe.facts()
    assert probe.read()["throttle"] == throttle


def test_nonsense_in_sysfs_is_unknown(start):
    broken = {
        "sys/class/thermal/thermal_zone1/temp": -256000,
        "sys/class/devfreq/57000000.gpu/cur_freq": "busy",
        "sys/devices/gpu.0/load": "9" * 400,
        "sys/kernel/debug/clk/emc/clk_rate": 0,
    }
    reading = start({**TREES["nano"], **broken}).read()
    assert_holds(reading, temperature=None, gpu_hz=None, gpu_load=None, emc_hz=None, emc_load=None)


def test_cpu_load_and_the_busiest_cores_true_clock(start, tree):
    stat = "cpu  1 1 1 1\ncpu0 {} 0 0 {} 0 0 0 0\ncpu3 0 0 {} 100 0 0 0 0\nintr 5"
    probe = start({**TREES["thor"], "proc/stat": stat.format(100, 100, 100)})
    first = probe.read()
    assert "cpu_load" not in first
    hardware = "sys/devices/system/cpu/cpu3/cpufreq/cpuinfo_cur_freq"
    lay_out(tree, {"proc/stat": stat.format(120, 180, 200), hardware: 649000})
    second = probe.read()
    assert_holds(second, cpu_load=600, cpu_peak_load=1000, cpu_hz=649 * MHZ)
    assert second["process_cpu_ns"] >= first["process_cpu_ns"] >= 0
    lay_out(tree, {hardware: 1390000})
    assert probe.read()["cpu_hz"] == 1400003000


def test_a_desktop(start):
    flaws = "sys/devices/system/cpu/vulnerabilities"
    files = {
        "proc/cpuinfo": "model\t\t: 1\nmodel name\t: AMD EPYC 7763",
        "proc/mounts": "overlay / overlay rw 0 0",
        f"{flaws}/meltdown": "Not affected",
        f"{flaws}/spectre_v1": "Mitigation: barriers",
        f"{flaws}/spectre_v2": "Mitigation: Retpolines",
    }
    facts = start(files, OMP_NUM_THREADS="4", NCCL_TOKEN="hunter2").facts()
    assert_holds(facts, cpu="AMD EPYC 7763", container="yes", soc=None, linux=os.uname().release)
    assert_holds(facts, mitigations="spectre_v1, spectre_v2", driver="535.104.05")
    assert_holds(facts, gpu_max_hz="1980000000", emc_max_hz="2619000000")
    assert not_checked(facts) == {"os", "cpu_governor", "cpu_hz"}
    assert facts["env.OMP_NUM_THREADS"] == "4"
    assert "hunter2" not in str(facts)


@pytest.mark.parametrize("gpu", ["b", "c"], ids=["whole", "mig"])
def test_nvml_reads_the_gpu_in_use(start, gpu):
    probe = start({})
    assert "gpu_hz" not in probe.read()
    probe.facts(gpu)
    probe.facts("a")
    reading = probe.read()
    assert_holds(reading, gpu_hz=1410 * MHZ, gpu_max_hz=1980 * MHZ, gpu_load=970, emc_load=480)
    assert_holds(reading, emc_hz=1593 * MHZ, temperature=78000, throttle=THERMAL | POWER)


def test_an_unlisted_gpu_is_never_guessed_among_several(start):
    assert "does not list" in start({}).facts("z")["not_checked.gpu_hz"]
    only = start({}, STAND_IN_NVML="one gpu")
    only.facts("z")
    assert_holds(only.read(), gpu_hz=210 * MHZ, throttle=0)


def test_what_nvml_cannot_tell_is_not_checked(start, tree):
    assert "does not start" in start({}, STAND_IN_NVML="no driver").facts()["not_checked.emc_hz"]
    partial = start({}, STAND_IN_NVML="no load")
    assert {"gpu_load", "gpu_hz"} & not_checked(partial.facts()) == {"gpu_load"}
    lay_out(tree, {"libnvidia-ml.so.1": "not a library"})
    assert "libnvidia-ml" in start({}, LD_LIBRARY_PATH=str(tree)).facts()["not_checked.gpu_hz"]


def load_copy(probe, library, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(library, path)
    probe.ask(f"load {path}")


def test_libraries_that_load_late(start, tree, nvml):
    probe = start({})
    assert not [key for key in probe.facts() if key.startswith("library.")]
    assert probe.facts() == {}
    real = tree / "libnvinfer.so.8.5.2"
    shutil.copy(nvml, real)
    (tree / "libnvinfer.so.8").symlink_to(real)
    probe.ask(f"load {tree}/libnvinfer.so.8")
    assert probe.facts() == {
        "library.libnvinfer": "8.5.2",
        "library.libnvinfer.path": str(real),
        "library.libnvinfer.build_id": "0123456789abcdef",
        "tensorrt": "8.5.2",
    }
    load_copy(probe, nvml, tree / "b/libcudart.so.12")
    load_copy(probe, nvml, tree / "a/libcudart-9335f6a2.so.11.0")
    facts = probe.facts()
    assert facts["library.libcudart"] == "11.0, 12"
    assert "tensorrt" not in facts


def test_anonymous_facts_hold_no_path(start, tree, nvml):
    probe = start(TREES["nano"], "anonymous")
    load_copy(probe, nvml, tree / "home/libcudnn.so.9")
    facts = probe.facts()
    assert facts["library.libcudnn.path"] == "libcudnn.so.9"
    assert tree.name not in str(facts)


def test_packages_are_those_whose_code_is_mapped(start, tree, nvml, cudelta):
    records = [
        "user/site-packages/torch-2.1.0a0+41361538.nv23.6.dist-info",
        "user/site-packages/transformers-4.30.2.dist-info",
        "user/site-packages/triton-2.1.0.dist-info",
        "user/site-packages/private_project-1.0.dist-info",
        "system/dist-packages/torch-1.8.0-py3.6.egg-info",
        "system/dist-packages/torchvision-0.9.0-py3.6.egg-info",
        "system/dist-packages/onnxruntime_gpu-1.15.1.dist-info",
    ]
    program = shutil.copy(cudelta.build / "tests/machine_probe", tree / "python3.8")
    probe = start({f"{record}/METADATA": "" for record in records}, program=program)
    load_copy(probe, nvml, tree / "user/site-packages/torch/_C.so")
    load_copy(probe, nvml, tree / "system/dist-packages/torchvision/_C.so")
    load_copy(probe, nvml, tree / "system/dist-packages/onnxruntime/capi/state.so")
    facts = probe.facts()
    assert facts["python"] == "3.8"
    assert {key: value for key, value in facts.items() if key.startswith("package.")} == {
        "package.torch": "2.1.0a0+41361538.nv23.6",
        "package.torchvision": "0.9.0",
        "package.onnxruntime-gpu": "1.15.1",
    }
