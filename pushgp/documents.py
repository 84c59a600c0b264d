"""Small files of text that users write: trails, rules, worlds and conditions."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pushgp.errors import InputError

MOST_BYTES = 2**20

FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    import chardet

    try:
        with Path(path).open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(raw) > MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MiB")
    guess = chardet.detect(raw, include_encodings=("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    if guess["encoding"] is None:
        raise InputError(f"{path} is not a text file")
    return "\n".join(raw.decode(guess["encoding"], "replace").splitlines())


def read_toml(path: FilePath) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}") from None
