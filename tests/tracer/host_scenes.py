"""host_scenes.py RUNTIME SCENE [SECONDS]: what the sampler watches. For Python 3.6 on."""

import asyncio
import ctypes
import gc
import multiprocessing
import os
import select
import signal
import socket
import sys
import threading
import time
from typing import Any, Callable, Dict, Iterator, List

cuda = ctypes.CDLL(sys.argv[1])
cuda.cudaDeviceSynchronize()
SECONDS = float(sys.argv[3]) if len(sys.argv) > 3 else 0.4


def spin(seconds: float) -> None:
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


def sort_natively(count: int) -> None:
    libc = ctypes.CDLL(None)
    words = ctypes.create_string_buffer(b"b\0a\0" * count)
    libc.qsort(words, ctypes.c_size_t(count), ctypes.c_size_t(2), libc.strcmp)


def states() -> None:
    def compute() -> None:
        spin(SECONDS)

    def nap() -> None:
        time.sleep(SECONDS)

    def locked() -> None:
        lock = threading.Lock()
        lock.acquire()
        lock.acquire(timeout=SECONDS)

    def listen() -> None:
        ours, _theirs = socket.socketpair()
        threading.Timer(SECONDS, _theirs.send, [b"x"]).start()
        ours.recv(1)

    def wait_for_child() -> None:
        os.spawnlp(os.P_WAIT, "sleep", "sleep", str(SECONDS))

    def starved() -> None:
        hold_gil = ctypes.PyDLL(None).usleep
        threading.Timer(0.01, hold_gil, [int(SECONDS * 1e6)]).start()
        time.sleep(0.02)

    for scene in (compute, nap, locked, listen, wait_for_child, starved):
        scene()


def shares() -> None:
    """Prints the share of the time that its own timers give to `first`."""

    def work(depth: int) -> int:
        return work(depth - 1) + work(depth - 1) if depth else 1

    def first() -> None:
        work(11)

    def second() -> None:
        total = 0
        for number in range(30000):
            total += number

    start, within = time.perf_counter(), 0.0
    while time.perf_counter() - start < SECONDS:
        before = time.perf_counter()
        first()
        within += time.perf_counter() - before
        second()
    print(within / (time.perf_counter() - start))


def activities() -> None:
    def collect() -> None:
        end = time.perf_counter() + SECONDS
        while time.perf_counter() < end:
            gc.collect()

    def load() -> None:
        with open("slow_module.py", "w") as file:
            file.write(f"import time\ntime.sleep({SECONDS})")
        sys.path.insert(0, "")
        __import__("slow_module")

    def plain() -> None:
        spin(SECONDS)

    garbage: List[Any] = [[] for _ in range(300_000)]
    collect()
    load()
    plain()
    garbage.clear()


def native_call() -> None:
    end = time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        sort_natively(1_000_000)


def decode(seconds: float) -> None:
    spin(seconds)


def workers() -> None:
    pool = multiprocessing.get_context("fork").Pool(1)
    pool.map(decode, [SECONDS, SECONDS])
    pool.close()  # ThreadSanitizer can hold back the signal of terminate() for ever
    pool.join()


def own_signal() -> None:
    taken = []
    signal.signal(signal.SIGURG, lambda *_: taken.append(1))
    native_call()
    print(len(taken))


def endurance() -> None:
    """Threads, generators, coroutines, freed code and forks, and then a shutdown under them all."""

    def numbers(depth: int) -> Iterator[int]:
        yield from numbers(depth - 1) if depth else range(20)

    def generate() -> None:
        assert sum(numbers(300)) == 190

    def make_code() -> None:
        names: Dict[str, Any] = {}
        exec("def dive(n):\n    return dive(n - 1) if n else sum(range(9999))", names)
        names["dive"](500)
        names.clear()

    def serve() -> None:
        async def answer() -> None:
            await asyncio.sleep(0.001)
            cuda.cudaLaunchKernel(10)

        loop = asyncio.new_event_loop()
        loop.run_until_complete(answer())
        loop.close()

    def start_threads() -> None:
        threads = [threading.Thread(target=job) for job in (generate, make_code, serve)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def fork() -> None:
        child = os.fork()
        if child == 0:
            spin(0.01)
            os._exit(7)
        assert os.waitpid(child, 0)[1] == 7 << 8
        select.select([], [], [], 0.001)

    def repeat(job: Callable[[], None]) -> None:
        while True:
            job()

    sys.setswitchinterval(1e-4)
    for job in (generate, make_code):
        threading.Thread(target=repeat, args=(job,), daemon=True).start()
    end = time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        start_threads()
        fork()
        sort_natively(100_000)
    print("done")


globals()[sys.argv[2]]()
