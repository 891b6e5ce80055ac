"""worker.py SOCKET [--torch-profiler]: runs the steps that tracer.py asks for."""

import json
import os
import resource
import socket
import sys
from time import perf_counter
from typing import Dict, List, Tuple

import torch
from models import MODELS, Step


def time_steps(step: Step, count: int, seconds: float) -> List[Tuple[float, float, float]]:
    """Each step's start and time, and that of a fixed sum, which tells how fast the core was."""
    # Every worker takes its turn on one core. Threads that start later would inherit that.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    times: List[Tuple[float, float, float]] = []
    deadline = perf_counter() + seconds
    while len(times) < count or perf_counter() < deadline:
        start = perf_counter()
        step()
        end = perf_counter()
        sum(range(4000))
        times.append((start, end - start, perf_counter() - end))
    os.sched_setaffinity(0, cores)
    return times


def serve(path: str) -> None:
    steps: Dict[str, Step] = {}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        connection.sendall(f"{os.getpid()}\n".encode())
        for request in connection.makefile():
            model, count, seconds = json.loads(request)
            times = []
            if model in steps:
                times = time_steps(steps[model], count, seconds)
            else:
                steps[model] = MODELS[model]()
                for _ in range(count):
                    steps[model]()
            peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
            connection.sendall(f"{json.dumps([times, peak_bytes])}\n".encode())


if __name__ == "__main__":
    if "--torch-profiler" in sys.argv:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
            serve(sys.argv[1])
            os._exit(0)  # stopping takes many seconds, which the benchmark does not hold against it
    serve(sys.argv[1])
