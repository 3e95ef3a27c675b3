"""Reading users' files into validated models."""

import os
import tomllib
from collections.abc import Collection
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from octokick.core.errors import OctokickError

MAX_FILE_BYTES = 32 * 2**20


class Model(BaseModel):
    """Settings and stored data: immutable, with no unknown keys and no NaN."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise OctokickError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
        return TextIOWrapper(BytesIO(content), "utf-8-sig").read()
    except OSError as error:
        raise OctokickError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise OctokickError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        keys = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1]  # Its repr shows invisible characters.
        raise OctokickError(f"{path} is not valid TOML: {error}: {line[:80]!r}.") from error
    except (ValueError, RecursionError) as error:
        raise OctokickError(f"{path} is not valid TOML: {error}.") from error
    if not keys:
        raise OctokickError(f"{path} is empty.")
    return keys


def validate_model[AnyModel: BaseModel](model: type[AnyModel], data: object, source: object) -> AnyModel:
    """`data` as a `model`, or an error that names `source`, each wrong key and what was expected."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = [
            ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]])) + _quote_input(problem)
            for problem in error.errors()[:5]
        ]
        raise OctokickError(f"{source}: {'; '.join(problems).replace('Value error, ', '')}") from error


def _quote_input(problem: ErrorDetails) -> str:
    """pydantic's own messages leave out the value, whose quotes or spelling may be the cause."""
    is_quoted = " should " in problem["msg"] and problem["type"] != "value_error" and isinstance(problem["input"], str)
    return f" (it is the text {problem['input'][:40]!r})" if is_quoted else ""


def is_built_in(name: str | Path, built_in_names: Collection[str], directory: Path = Path()) -> bool:
    """Whether `name` selects a built-in. A name that is also a file in `directory` is refused as ambiguous."""
    if not isinstance(name, str) or name not in built_in_names:
        return False
    if os.path.isfile(directory / name):
        raise OctokickError(
            f"{name!r} is ambiguous: it is a built-in name and also the file {(directory / name).absolute()}. "
            f"Write ./{name} for the file, or rename the file to use the built-in."
        )
    return True
