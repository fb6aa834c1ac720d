"""What a launcher runs: `start.py SCRIPT ARGUMENT...`, or `start.py --call MODULE:FUNCTION FOLDERS ARGUMENT...`.

Python compiles this file at every start, so it stays short. Python 3.6 must be able to parse it.
"""

import _imp
import marshal
import os
import sys
from _frozen_importlib_external import ExtensionFileLoader, FileFinder, SourceFileLoader  # importlib loads warnings

RUNTIME = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
LIB = os.path.dirname(RUNTIME)


def private_cache() -> "str | None":
    """A folder for bytecode that nobody else can write to, since what is in it gets run."""
    if sys.platform == "win32":
        folder = os.path.join(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~"), "jobgen", "bytecode")
        return folder if os.path.isabs(folder) else None
    user = os.geteuid()
    for folder in (
        (os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) + "/jobgen/bytecode",
        f"{os.environ.get('TMPDIR') or '/tmp'}/jobgen-bytecode-{user}",
    ):
        try:
            if os.path.isabs(folder):
                os.makedirs(folder, 0o700, exist_ok=True)
                status = os.lstat(folder)
                if status.st_uid == user and not status.st_mode & 0o022 and os.access(folder, os.W_OK):
                    return folder
        except OSError:
            pass
    return None


class CachingLoader(SourceFileLoader):
    """Keeps bytecode outside the export, under a hash of its source: an export's timestamps are all the same."""

    cache = private_cache()
    keys: "dict[str, str]" = {}  # noqa: RUF012 - by path, of what has been loaded

    def get_code(self, fullname: str):  # type: ignore[no-untyped-def]
        source = self.get_data(self.path)
        key = self.keys[self.path] = _imp.source_hash(sys.hexversion, source).hex()
        cached = self.cache and os.path.join(self.cache, f"{fullname}.{key}")
        try:
            code = marshal.loads(self.get_data(cached or ""))
            _imp._fix_co_filename(code, self.path)  # type: ignore[attr-defined]
        except (OSError, EOFError, ValueError, TypeError):
            code = compile(source, self.path, "exec", dont_inherit=True)
            if cached:
                self.set_data(cached, marshal.dumps(code), _mode=0o600)  # atomic, and quiet if it cannot write
        return code


def find_in_lib(folder: str) -> FileFinder:
    if not folder.startswith(LIB + os.sep):
        raise ImportError
    return FileFinder(folder, (ExtensionFileLoader, _imp.extension_suffixes()), (CachingLoader, [".py"]))


def start() -> None:
    sys.path.insert(0, RUNTIME)
    if sys.hexversion < 0x030B0000:
        sys.dont_write_bytecode = True
        from jobgen.runtime.old_python import start_in_newer_python

        start_in_newer_python()
    sys.path_hooks.insert(0, find_in_lib)
    del sys.argv[0]
    if sys.argv[0] == "--call":
        from jobgen.runtime.boot import call_function

        call_function()
    script = sys.modules["__main__"] = type(sys)("__main__")
    script.__file__ = os.path.abspath(sys.argv[0])
    exec(CachingLoader("script", script.__file__).get_code("script"), vars(script))


if __name__ == "__main__":
    start()
