"""Builds the wheel. It is a PEP 517 backend that needs no package, only Go, make and cc."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent.parent
LIBRARY = HERE.parent / "cshim/build/libgobridge.so"
DEFAULT_VERSION = "0.1.0"

METADATA = """\
Metadata-Version: 2.1
Name: skills-fs
Version: {version}
Summary: An application's capabilities as files, for AI agents
Project-URL: Source, https://github.com/skills-fs/skills-fs
License: MIT
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Requires-Python: >=3.10
Description-Content-Type: text/markdown

"""

WHEEL = """\
Wheel-Version: 1.0
Generator: skills-fs
Root-Is-Purelib: false
Tag: {tag}
"""


class UnsupportedOperation(Exception):
    """Tells a front end to build the wheel straight from the tree."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("the source of skills-fs is its whole git repository")


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: str | None = None,
) -> str:
    version = chosen_version()
    build_library()
    return pack(Path(wheel_directory), version)


def chosen_version() -> str:
    version = (os.environ.get("SKILLS_FS_VERSION") or DEFAULT_VERSION).removeprefix("v")
    if not re.fullmatch(r"\d+\.\d+\.\d+((a|b|rc)\d+)?", version):
        sys.exit(f"pip cannot use the version {version!r}; write 1.2.3 or 1.2.3rc1")
    return version


def build_library() -> None:
    if sys.platform != "linux":
        sys.exit("the Python package of skills-fs needs Linux")
    if missing := [tool for tool in ("go", "make") if not shutil.which(tool)]:
        sys.exit(f"building skills-fs needs {' and '.join(missing)}; or use its wheel")
    subprocess.run(["make", "-C", LIBRARY.parent.parent, "library"], check=True)


def platform_tag(library: bytes) -> str:
    """The library links to the C library alone, so its newest symbol is what it needs."""
    platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
    minors = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", library)]
    if not minors:
        return platform
    # Installers know of no tag below 2.17 on most processors.
    return platform.replace("linux", f"manylinux_2_{max(17, *minors)}", 1)


def pack(directory: Path, version: str) -> str:
    library = LIBRARY.read_bytes()
    tag, info = f"py3-none-{platform_tag(library)}", f"skills_fs-{version}.dist-info"
    sources = sorted([*HERE.glob("skills_fs/*.py"), HERE / "skills_fs/py.typed"])
    files = {f"skills_fs/{source.name}": source.read_bytes() for source in sources}
    readme = (HERE / "README.md").read_bytes()
    files |= {
        f"skills_fs/{LIBRARY.name}": library,
        f"{info}/LICENSE": (HERE.parent / "LICENSE").read_bytes(),
        f"{info}/METADATA": METADATA.format(version=version).encode() + readme,
        f"{info}/WHEEL": WHEEL.format(tag=tag).encode(),
    }
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    name = f"skills_fs-{version}-{tag}.whl"
    directory.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(directory / name, "w") as wheel:
        for path, content in files.items():
            member = zipfile.ZipInfo(path)  # with a fixed date, so that builds repeat
            member.external_attr = 0o100644 << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)
    return name


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n"


if __name__ == "__main__":
    print(Path(sys.argv[1], build_wheel(sys.argv[1])))
