"""A snapshot of a user's Python file and its helper modules. Taking one runs nothing."""

import ast
import hashlib
import os
import site
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.machinery import PathFinder
from pathlib import Path

from octokick.core.errors import OctokickError
from octokick.core.files import MAX_FILE_BYTES

_DYNAMIC_IMPORTS = b"import_module", b"__import__"
_UNPICKLERS = b"pickle", b"torch.load", b"joblib"  # They import the modules that the data names.


@dataclass(frozen=True)
class CodeSource:
    path: Path
    files: tuple[tuple[str, bytes], ...] = field(repr=False)
    """Each file's path from the directory of `path`, and its content. The main file is first."""
    module_names: frozenset[str] = frozenset()
    """The names under which the files can be imported, with their packages."""
    data_digest: str = ""
    """Of the existing files that the code names in a string, such as a model's weights."""
    data_paths: frozenset[Path] = field(default=frozenset(), repr=False, compare=False)
    """Those files."""

    @property
    def contents(self) -> dict[Path, bytes]:
        return {self.path.parent / name: content for name, content in self.files}

    @cached_property
    def digest(self) -> str:
        """It does not depend on where the files are, or on the name of the main file."""
        return hashlib.sha256(repr((self.files[0][1], sorted(self.files[1:]))).encode()).hexdigest()


def read_source(path: Path) -> CodeSource:
    paths, files, size = [path], [], 0
    roots, module_names, data_paths = [path.parent], set[str](), set[Path]()
    for file_path in paths:
        content = _read_bytes(file_path, MAX_FILE_BYTES + 1 - size)
        if (size := size + len(content)) > MAX_FILE_BYTES:
            raise OctokickError(f"{path} and its modules are larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
        files.append((Path(os.path.relpath(file_path, path.parent)).as_posix(), content))
        names, strings = _parse_references(content)
        if b"sys.path" in content:
            roots += [root for root in _list_search_directories(file_path, strings) if root not in roots]
        if any(word in content for word in _DYNAMIC_IMPORTS):
            names |= {text.partition(".")[0] for text in strings}
        if any(word in content for word in _UNPICKLERS):
            names |= {sibling.stem for sibling in path.parent.glob("*.py") if sibling != path}
        for root, helper in [(each, found) for each in roots for found in _find_helpers(each, sorted(names))]:
            parts = helper.relative_to(root).with_suffix("").parts
            module_names |= {".".join(parts[:count]) for count in range(1, len(parts) + 1)}
            paths += [helper] if helper not in paths else []
        data_paths |= {base / text for base in (file_path.parent, Path()) for text in strings}
    # A `.log` file is assumed to be the code's output.
    data_paths = {each.absolute() for each in data_paths if each.suffix != ".log" and os.path.isfile(each)}
    return CodeSource(path, tuple(files), frozenset(module_names), _hash_data_files(data_paths), frozenset(data_paths))


def _read_bytes(path: Path, max_size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(max_size)
    except OSError as error:
        raise OctokickError(f"Cannot read {path}: {error.strerror}.") from error


def _parse_references(content: bytes) -> tuple[set[str], set[str]]:
    """The top-level names that a file imports, and its string constants. A formation has a digest of its own."""
    names, strings, formations = set[str](), set[str](), set[object]()
    # Running the file reports a syntax error.
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(content)):
            if isinstance(node, ast.Import):
                names |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module.partition(".")[0])
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                strings.add(node.value)
            elif isinstance(node, ast.Dict):
                items = (
                    [getattr(part, "value", None) for part in item] for item in zip(node.keys, node.values, strict=True)
                )
                formations |= {value for key, value in items if key == "formation"}
    return names, strings - formations


def _list_search_directories(path: Path, strings: set[str]) -> list[Path]:
    """A superset of the directories that the file is likely to add to `sys.path`."""
    candidates = (base / text for base in (*path.parents[:3], Path.cwd()) for text in ["", *sorted(strings)])
    return [Path(os.path.normpath(candidate)) for candidate in candidates if os.path.isdir(candidate)]


def _find_helpers(directory: Path, names: list[str]) -> Iterator[Path]:
    """A helper never hides a library."""
    for name in names:
        if name.isidentifier() and name not in sys.stdlib_module_names and name != "octokick":
            package, module = directory / name, directory / f"{name}.py"
            is_present = os.path.isfile(module) or os.path.isdir(package)
            if is_present and not PathFinder.find_spec(name, [*site.getsitepackages(), site.getusersitepackages()]):
                is_module = os.path.isfile(module) and not os.path.isfile(package / "__init__.py")
                yield from filter(os.path.isfile, [module] if is_module else sorted(package.rglob("*.py")))


def _hash_data_files(paths: set[Path]) -> str:
    digests = set()
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            digests.add((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
    return hashlib.sha256(repr(sorted(digests)).encode()).hexdigest() if digests else ""
