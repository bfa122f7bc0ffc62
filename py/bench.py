"""Prints Go benchmark lines: the package beside files on tmpfs, measured in turns."""

import os
import tempfile
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from skills_fs import SkillsFs

TURNS = 5
LARGE = 16 << 20


def compare(row: str, count: int, contenders: dict[str, Callable[[], object]]) -> None:
    for _ in range(TURNS):
        for name, run in contenders.items():
            run()
            nanoseconds = timeit.timeit(run, number=count) / count * 1e9
            print(f"Benchmark{row}/{name} {count} {nanoseconds:.0f} ns/op")


def allocated(run: Callable[[], object]) -> int:
    tracemalloc.start()
    run()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def read_file(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def main(folder: str) -> None:
    small, large = f"{folder}/small", f"{folder}/large"
    Path(small).write_bytes(os.urandom(1024))
    Path(large).write_bytes(content := os.urandom(LARGE))
    mounts = [
        {"path": "/small", "kind": "blob", "dataFile": small},
        {"path": "/large", "kind": "blob", "dataFile": large},
    ]
    with SkillsFs({"mounts": mounts}) as fs:
        assert fs.read("/small") == read_file(small) and fs.read("/large") == content
        print("pkg: py")
        compare(
            "BlobRead1KiB",
            20_000,
            {"skills-fs": lambda: fs.read("/small"), "tmpfs": lambda: read_file(small)},
        )
        one_copy = memoryview(content).tobytes
        compare(
            "BlobRead16MiB",
            20,
            {
                "skills-fs": lambda: fs.read("/large"),
                "tmpfs": lambda: read_file(large),
                "floor": one_copy,
            },
        )
        copies = allocated(lambda: fs.read("/large")) / LARGE
        print(f"A 16 MiB read allocates {copies:.3f} times its size in Python.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/dev/shm") as tmpfs:
        main(tmpfs)
