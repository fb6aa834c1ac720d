"""Java's File, digests and encodings, and what it asks of the system."""

from __future__ import annotations

import io
import os
import time

from jobgen.runtime.pure import pure
from jobgen.runtime.routines._java_errors import IllegalArgumentException

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO, TextIO


@pure
def File(*parts: str | None) -> str:
    """The parts as one path, with no separator doubled or at the end."""
    path = os.sep.join(each for each in parts if each is not None).replace("/", os.sep)
    start = path[: 2 if os.name == "nt" and path.startswith("\\\\") else path.startswith(os.sep)]
    return start + os.sep.join(filter(None, path.split(os.sep)))


@pure
def Path(*parts: str) -> str:
    return File(*filter(None, parts))


@pure
def parent(path: str) -> str | None:
    folder = os.path.dirname(path)
    return folder if folder and folder != path else None


def succeeds(function: Callable[..., object], *arguments: object) -> bool:
    """Java's File gives false for what it cannot do."""
    try:
        function(*arguments)
    except OSError:
        return False
    return True


def delete(path: str) -> bool:
    return succeeds(os.remove, path) or succeeds(os.rmdir, path)


def deletePath(path: str) -> bool:
    (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.remove)(path)
    return True


def hostName() -> str:
    from socket import gethostname

    return gethostname()


def createNewFile(path: str) -> bool:
    try:
        with open(path, "xb"):
            return True
    except FileExistsError:
        return False


def fileLength(path: str) -> int:
    return os.path.getsize(path) if os.path.exists(path) else 0


def lastModified(path: str) -> int:
    return os.stat(path).st_mtime_ns // 1_000_000 if os.path.exists(path) else 0


def listNames(path: str) -> list[str] | None:
    return os.listdir(path) if os.path.isdir(path) else None


def listFiles(path: str) -> list[str] | None:
    names = listNames(path)
    return names and [File(path, name) for name in names]


def textFile(file: BinaryIO, encoding: str) -> TextIO:
    return io.TextIOWrapper(file, encoding, "replace", newline="" if file.writable() else None)


def readLine(file: TextIO) -> str | None:
    line = file.readline()
    return line.removesuffix("\n") if line else None


def temporaryFolder() -> str:
    from tempfile import gettempdir

    return gettempdir() + os.sep * (os.name == "nt")


def userName() -> str:
    from getpass import getuser

    return getuser()


def sleep(milliseconds: int) -> None:
    time.sleep(milliseconds / 1000)


def nanoTime() -> int:
    return time.perf_counter_ns()


def random() -> float:
    from random import random

    return random()


def randomUUID() -> str:
    from uuid import uuid4

    return str(uuid4())


class MessageDigest:
    def __init__(self, algorithm: str) -> None:
        name = algorithm.lower().replace("-", "")
        self._name = "sha1" if name == "sha" else name
        self.reset()

    def reset(self) -> None:
        import hashlib

        self._hash = hashlib.new(self._name, usedforsecurity=False)

    def update(self, data: bytes) -> None:
        self._hash.update(data)

    def digest(self, data: bytes = b"") -> bytes:
        self.update(data)
        result = self._hash.digest()
        self.reset()
        return result


@pure
def toBase64(data: bytes) -> str:
    from base64 import b64encode

    return b64encode(data).decode()


@pure
def fromBase64(text: str | bytes) -> bytes:
    from base64 import b64decode

    data = text.encode() if isinstance(text, str) else text
    try:
        return b64decode(data + b"=" * (-len(data) % 4), validate=True)
    except ValueError as error:
        raise IllegalArgumentException(error) from None


@pure
def encodeUrl(text: str, encoding: str) -> str:
    from urllib.parse import quote_plus

    return quote_plus(text, "*", encoding, "replace").replace("~", "%7E")


@pure
def decodeUrl(text: str, encoding: str) -> str:
    import re
    from urllib.parse import unquote_plus

    if re.search("%(?![0-9a-fA-F]{2})", text):
        raise IllegalArgumentException(f"a % in {text!r} is not followed by two hexadecimal digits")
    return unquote_plus(text, encoding)


@pure
def normalize(text: str, form: Any) -> str:
    import unicodedata

    return unicodedata.normalize(form, text)
