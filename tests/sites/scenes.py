"""scenes.py PROBE SCENE: runs inside the interpreter under test, from Python 3.6 on.

ctypes releases the GIL around each call, as PyTorch does.
"""

import asyncio
import ctypes
import os
import sys
import threading
import time
import traceback

LAUNCH, SYNC = 1, 3

probe = ctypes.CDLL(sys.argv[1])
for function in (probe.probe_start, probe.probe_drain, probe.probe_python_stack):
    function.restype = ctypes.c_char_p
read = probe.probe_python_stack
checked = []


def check(seen, module=""):
    """check(read()) compares with the traceback. A deep one loses its middle."""
    frames = [
        f"{frame.f_code.co_filename[-400:]}\t{frame.f_code.co_name}\t{line}"
        for frame, line in traceback.walk_stack(sys._getframe(1))
    ]
    frames[0] += module
    frames[96:-64] = []
    wanted = "".join(frame + "\n" for frame in frames).encode("utf-8", "surrogateescape")
    checked.append(seen == wanted)
    assert seen == wanted, (seen, wanted)


def run(source, name="generated.py", **names):
    names.update(check=check, read=read)
    exec(compile(source, name, "exec"), names)
    return names


def calls():
    class Model:
        def __init__(self):
            check(read())

        @property
        def weight(self):
            check(read())

    run_class = run("def make(kind):\n    return kind()", "factory.py")["make"]
    for _ in range(300):  # long enough for the interpreter to specialise and inline
        assert run_class(Model).weight is None
        assert [check(read()) for _ in range(1)]
        sorted([1], key=lambda _: check(read()))
        try:
            raise KeyError
        except KeyError:
            check(read())
        finally:
            check(ctypes.string_at(read()))


def modules():
    class Module:
        pass

    class Block(Module):
        def forward(self):
            check(read(), type(self).__name__)

    class Attention(Block):
        pass

    class Function:
        def forward(self):
            check(read())

    def forward():
        self = Block()
        check(read())
        return self

    for function in (Block().forward, Attention().forward, Function().forward, forward):
        function()


def gil_held():
    held = ctypes.PyDLL(sys.argv[1]).probe_python_stack
    held.restype = ctypes.c_char_p
    check(held())


def line_tables():
    """Long tables, long lines, large steps in both directions, and calls over several lines."""
    long_line = "x = [" + "len(''), " * 300 + "check(read())]\n"
    backwards = "call(\n" + "\n" * 300 + "1,\n2)\n"
    loop = "for i in range(2):\n" + "\n" * 200 + "    check(read())\n"
    body = "".join("check(read())\n" + "\n" * (i * i % 500) for i in range(200))
    run(long_line + backwards + loop + body, call=lambda *_: check(read()))


def generators():
    names = run("def outer(inner):\n    yield 0\n    yield from inner\n    check(read())")

    def inner():
        for i in range(50):
            check(read())
            try:
                yield i
            except KeyError:
                check(read())

    generator = names["outer"](inner())
    assert [next(generator), next(generator), generator.throw(KeyError())] == [0, 0, 1]
    assert len(list(generator)) == 48


def coroutines():
    async def frames():
        for i in range(3):
            await asyncio.sleep(0)
            check(read())
            yield i

    async def consume():
        async for _ in frames():
            check(read())

    async def serve():
        await asyncio.gather(consume(), consume())

    loop = asyncio.new_event_loop()
    loop.run_until_complete(run("async def main(f):\n    await f()")["main"](serve))
    loop.close()


def threads():
    sys.setswitchinterval(1e-5)
    scenes = [calls, line_tables, generators, coroutines, reused_addresses, names]
    done = []
    workers = [threading.Thread(target=lambda s=s: done.append(s())) for s in scenes]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert len(done) == len(scenes)
    assert probe.probe_foreign_thread() == 0


def reused_addresses():
    addresses = set()
    for i in range(300):
        made = run(
            "\n" * (i % 7) + f"def f{i:03}():\n" + "\n" * (i % 5) + " check(read())", f"{i:03}"
        )
        addresses.add(id(made[f"f{i:03}"].__code__))
        made[f"f{i:03}"]()
        made.clear()
    assert len(addresses) < 300


def names():
    for name in [
        "caf\xe9.py",
        "\u6a21\u578b.py",
        "\U0001f680.py",
        "raw\udcff.py",
        "d/" * 900 + "e",
    ]:
        run("def \u63a8\u8bba():\n    check(read())\n\u63a8\u8bba()", name)


def deep_library():
    source = "def call(n, then):\n    return call(n - 1, then) if n else then()"
    library = run(source, "site-packages/torch/module.py")["call"]
    library(800, run("def leaf():\n    check(read())", "site-packages/torch/ops.py")["leaf"])


def many_files():
    call = run("def call():\n    check(read())")["call"]
    for i in range(50):
        call = run("def call():\n    inner()", f"{i}.py", inner=call)["call"]
    call()


def under_a_debugger():
    def tracer(frame, event, argument):
        return tracer

    sys.settrace(tracer)
    generators()
    sys.settrace(None)


def sampling():
    probe.probe_note(SYNC, 1)
    line = sys._getframe().f_lineno - 1
    probe.probe_note(SYNC, 1)  # the driver's call inside the runtime's
    assert probe.probe_drain().decode().startswith(f"1\n{__file__}\tsampling\t{line}\n")
    assert probe.probe_drain() == b""

    for correlation in range(2, 100_000):
        probe.probe_note(LAUNCH, correlation)
    assert not probe.probe_wanted() & 1 << LAUNCH
    assert probe.probe_wanted() & 1 << SYNC
    noted = [int(line) for line in probe.probe_drain().splitlines()[::3]]
    assert noted == list(range(2, 2 + len(noted))) and 30 < len(noted) < 50_000
    while not probe.probe_wanted() & 1 << LAUNCH:
        time.sleep(0.05)
        probe.probe_drain()
    check(read())


def anonymous():
    wait = run("def wait(note):\n    note(3, 1)", "/home/me/site-packages/torch/cuda.py")["wait"]
    run("\nwait(note)", "/home/me/infer.py", wait=wait, note=probe.probe_note)
    assert probe.probe_drain().startswith(
        b"1\ncuda.py\twait\t2\ninfer.py\t<module>\t2\nscenes.py\t"
    )
    check(read())


def shutdown():
    """Daemon threads read all the while that Python frees their frames, and so does a finaliser."""

    class Tensor:
        def __del__(self, read=read, write=os.write, sleep=time.sleep):
            sleep(0.05)  # the threads get the CPU back after their frames are gone
            write(1, b"finalised " + read())

    source = "def dive(n):\n    return dive(n - 1) if n else (ready.release(), probe_read())"
    ready = threading.Semaphore(0)
    for _ in range(6):
        dive = run(source, ready=ready, probe_read=probe.probe_read_for_ever)["dive"]
        threading.Thread(target=dive, args=(700,), daemon=True).start()
        ready.acquire()
    sys.tensor = Tensor()
    check(read())


assert probe.probe_start(True, sys.argv[2] == "anonymous") is None
globals()[sys.argv[2]]()
assert checked and all(checked)
