"""Grows the analyzer benchmark's inputs from seeds/, a few real steps of ResNet-50 training."""

import json
import lzma
import sqlite3
from pathlib import Path
from typing import Any, Dict

SEEDS = Path(__file__).resolve().parent / "seeds"
KERNELS = "CUPTI_ACTIVITY_KIND_KERNEL"
PAUSE_NS = 20_000  # between one copy of the seed and the next


def unpack_export(path: Path) -> Path:
    path.write_bytes(lzma.decompress((SEEDS / "resnet.sqlite.xz").read_bytes()))
    return path


def grow_export(path: Path, launches: int) -> Path:
    """An nsys export with at least so many kernels."""
    database = sqlite3.connect(unpack_export(path))
    [(span, ids)] = database.execute(
        "SELECT max(end) - min(start), max(correlationId) - min(correlationId)"
        " FROM CUPTI_ACTIVITY_KIND_RUNTIME"
    )
    shifts = {"start": span + PAUSE_NS, "end": span + PAUSE_NS, "correlationId": ids + 1}
    [(seed_launches,)] = database.execute(f"SELECT count(*) FROM {KERNELS}")
    tables = database.execute("SELECT name FROM sqlite_master WHERE name GLOB 'CUPTI_ACTIVITY_*'")
    for (table,) in tables.fetchall():
        columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
        shifted = ", ".join(f"{c} + {shifts[c]} * ?1" if c in shifts else c for c in columns)
        [(rows,)] = database.execute(f"SELECT max(rowid) FROM {table}")
        database.executemany(
            f"INSERT INTO {table} SELECT {shifted} FROM {table} WHERE rowid <= ?2",
            [(copy, rows) for copy in range(1, -(-launches // seed_launches))],
        )
    database.execute(f"UPDATE ANALYSIS_DETAILS SET stopTime = (SELECT max(end) FROM {KERNELS})")
    database.execute("UPDATE ANALYSIS_DETAILS SET duration = stopTime - startTime")
    database.commit()
    database.close()
    return path


def speed_up_kernels(path: Path) -> Path:
    """The seed, with a third of its kernels a tenth shorter."""
    database = sqlite3.connect(unpack_export(path))
    database.execute(
        f"UPDATE {KERNELS} SET end = end - (end - start) / 10 WHERE demangledName % 3 = 0"
    )
    database.commit()
    database.close()
    return path


def invented_name(number: int, upgraded: bool) -> str:
    """An upgrade keeps a fifth of the names, and changes the rest in four ways."""
    own, kind = number // 5, number % 5
    if kind == 0:
        return f"void solver::stage{own}<float, 128>(float*, int)"
    if kind == 1:
        wrapper = "elementwise_kernel<128, 2" if upgraded else "vectorized_elementwise_kernel<4"
        return f"void at::native::{wrapper}, at::native::Op{own}Functor<float>>(int)"
    if kind == 2:
        return f"triton_poi_fused_add_mul_relu_{own + 1000 * upgraded}"
    if kind == 3:
        tile = f"{8 + 8 * (own % 32)}x{8 + 8 * (own // 32)}x{64 if upgraded else 32}"
        return f"sm90_xmma_gemm_f16f16_f16f32_f32_tn_n_tilesize{tile}_warpgroupsize1x1x1_kernel"
    return f"{'fused_block' if upgraded else 'layer'}{own}_forward(float*, int)"


def rename_kernels(path: Path, names: int, upgraded: bool) -> Path:
    """The seed, with so many distinct kernel names."""
    database = sqlite3.connect(unpack_export(path))
    [(first,)] = database.execute("SELECT max(id) + 1 FROM StringIds")
    database.executemany(
        "INSERT INTO StringIds VALUES (?, ?)",
        [(first + number, invented_name(number, upgraded)) for number in range(names)],
    )
    database.execute(
        f"UPDATE {KERNELS} SET demangledName = ?1 + rowid % ?2, mangledName = ?1 + rowid % ?2",
        [first, names],
    )
    database.commit()
    database.close()
    return path


def shifted_event(event: Dict[str, Any], copy: int, period_us: float) -> Dict[str, Any]:
    ids = copy * 1_000_000
    event = {**event, "ts": round(event["ts"] + copy * period_us, 3)}
    if "id" in event:
        event["id"] += ids
    if "args" in event:
        linking = ("correlation", "External id")
        event["args"] = {k: v + ids if k in linking else v for k, v in event["args"].items()}
    if event["name"].startswith("ProfilerStep#"):
        event["name"] = f"ProfilerStep#{copy}"
    return event


def grow_pytorch_trace(path: Path, size: int) -> Path:
    """A torch.profiler trace of at least so many bytes."""
    trace = json.loads(lzma.decompress((SEEDS / "resnet.json.xz").read_bytes()))
    events = trace.pop("traceEvents")
    timed = [event for event in events if event["ph"] != "M"]
    period_us = max(e["ts"] + e.get("dur", 0) for e in timed) - min(e["ts"] for e in timed) + 1
    with path.open("w") as out:
        metadata = [event for event in events if event["ph"] == "M"]
        out.write(json.dumps({**trace, "traceEvents": metadata})[: -len("]}")])
        copy = 0
        while out.tell() < size:
            out.writelines(f",\n{json.dumps(shifted_event(e, copy, period_us))}" for e in timed)
            copy += 1
        out.write("]}\n")
    return path
