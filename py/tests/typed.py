"""What users' type checkers must conclude. mypy checks this file, and nothing runs it."""

from typing_extensions import assert_type

from skills_fs import (
    AsyncFile,
    AsyncLock,
    AsyncSkillsFs,
    Event,
    File,
    Info,
    SkillsFs,
)


def blocking(fs: SkillsFs) -> None:
    assert_type(fs.read("/a"), bytes)
    assert_type(fs.scandir(), list[Info])
    fs.read(1)  # type: ignore[arg-type]
    with fs.open("/a") as file:
        assert_type(file, File)
        assert_type(next(file), bytes)
    for event in fs.subscribe():
        assert_type(event, Event)

    @fs.on_read("/n")
    def number() -> int:
        return 1

    assert_type(number(), int)


async def awaiting(fs: AsyncSkillsFs) -> None:
    assert_type(await fs.read("/a"), bytes)
    assert_type(await fs.lock("/a"), AsyncLock)
    fs.write("/a", "forgotten")  # type: ignore[unused-coroutine]
    async with fs.open("/a") as file:
        assert_type(file, AsyncFile)
        async for line in file:
            assert_type(line, bytes)
