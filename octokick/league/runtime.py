"""A relocatable copy of this interpreter, with the libraries and the compiled kernels that a team needs."""

import os
import py_compile
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import octokick
from octokick.league.inventory import Inventory

_UNUSED_DIRECTORIES = re.compile(r"__pycache__|tests?")
_UNUSED_STANDARD_FILES = re.compile(
    r"(site-packages|dist-packages|idlelib|tkinter|turtledemo|ensurepip|config-.*|lib-dynload/_(tkinter|test).*)(/.*)?"
)
# The C library must be the host's own, to match its loader.
_HOST_LIBRARIES = re.compile(r"(ld-|lib(c|m|dl|rt|pthread|util|resolv|nsl|anl|mvec)\.so).*")
_LINKED_LIBRARY = re.compile(r"^\t([^/\s]+) => (/.*) \(0x\w+\)$", re.MULTILINE)

type FileMap = dict[Path, Path]
"""From a path inside the runtime to the file that it is a copy of."""


def write_runtime(directory: Path, inventory: Inventory) -> None:
    executable = Path(getattr(sys, "_base_executable", sys.executable))
    files = {Path("bin/python"): executable} | _map_standard_library() | _map_packages(inventory.package_names)
    files = {target: source.resolve() for target, source in files.items()}
    files |= _map_shared_libraries(set(files.values()), executable.resolve())
    files |= {Path("kernels", path.parent.name, path.name): path for path in inventory.kernel_paths}
    for target, source in files.items():
        (path := directory / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, path)
        if source.suffix == ".py" and source in inventory.module_paths:  # Copying the bundle may change timestamps.
            py_compile.compile(
                str(path),
                str(path.parent / "__pycache__" / f"{path.stem}.{sys.implementation.cache_tag}.pyc"),
                optimize=0,
                invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH,
            )


def _list_files(root: Path) -> Iterator[Path]:
    """Relative to `root`."""
    for directory, directory_names, file_names in root.walk(follow_symlinks=True):
        relative = directory.relative_to(root)
        directory_names[:] = [
            name
            for name in directory_names
            if not (_UNUSED_DIRECTORIES.fullmatch(name) or _UNUSED_STANDARD_FILES.fullmatch(str(relative / name)))
        ]
        yield from (relative / name for name in file_names if os.path.isfile(directory / name))


def _map_standard_library() -> FileMap:
    root = Path(sysconfig.get_path("stdlib"))
    paths = (path for path in _list_files(root) if not _UNUSED_STANDARD_FILES.fullmatch(str(path)))
    return {Path(sys.platlibdir, root.name, path): root / path for path in paths}


def _map_packages(package_names: Iterable[str]) -> FileMap:
    own_root = Path(octokick.__file__).parent
    files = {Path("packages/octokick", path): own_root / path for path in _list_files(own_root)}
    for distribution in _find_distributions(package_names):
        for path in distribution.files or ():
            if not any(part == ".." or _UNUSED_DIRECTORIES.fullmatch(part) for part in path.parts[:-1]):
                files[Path("packages", path)] = Path(str(path.locate()))
    return files


def _find_distributions(package_names: Iterable[str]) -> list[metadata.Distribution]:
    """With all that they require. octokick's own requirements are left out, since an agent needs few of them."""
    providers, distributions = metadata.packages_distributions(), dict[str, metadata.Distribution]()
    pending = [name for package in sorted(package_names) for name in providers.get(package, ())]
    while pending:
        with suppress(metadata.PackageNotFoundError):  # It is required on another platform only.
            distribution = metadata.distribution(pending.pop())
            if distribution.name not in ("octokick", *distributions):
                distributions[distribution.name] = distribution
                requirements = (text for text in distribution.requires or () if not re.search(r"\bextra\b", text))
                pending += (re.split(r"[^-\w.]", text)[0] for text in requirements)
    return list(distributions.values())


def _map_shared_libraries(sources: set[Path], executable: Path) -> FileMap:
    binaries = [executable, *sorted(path for path in sources if path.suffix == ".so")]
    listing = subprocess.run(["ldd", *binaries], capture_output=True, check=False).stdout
    return {
        Path("libraries", name): Path(path)
        for name, path in _LINKED_LIBRARY.findall(os.fsdecode(listing))
        if not _HOST_LIBRARIES.fullmatch(name) and Path(path).resolve() not in sources
    }
