"""The third-party part of an export."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from jobgen.export.folder import Folder
from jobgen.export.targets import read_targets

OWN_LIBRARIES = {
    "asn1crypto": "asn1crypto",
    "dateutil": "python-dateutil",
    "et_xmlfile": "et-xmlfile",
    "jsonpath": "python-jsonpath",
    "lxml": "lxml",
    "openpyxl": "openpyxl",
    "pg8000": "pg8000",
    "pymysql": "pymysql",
    "python_calamine": "python-calamine",
    "scramp": "scramp",
    "tzdata": "tzdata",
    "urllib3": "urllib3",
    "xlrd": "xlrd",
    "xlwt": "xlwt",
}
"""The distributions that the runtime may import, by module. pyproject.toml pins them."""


@dataclass(frozen=True)
class Libraries:
    common: Sequence[Folder] = ()
    by_target: Mapping[str, Sequence[Folder]] = field(default_factory=dict)
    needed: Sequence[str] = ()
    """The libraries in `by_target` without which the job cannot run."""
    notes: Sequence[str] = ()

    @property
    def folders(self) -> list[Folder]:
        return list(dict.fromkeys([*self.common, *(each for own in self.by_target.values() for each in own)]))


class LibraryFinder:
    """Serves one build, whose jobs mostly need the same libraries, and asks pip for each of them once."""

    def __init__(self, targets: Sequence[str]) -> None:
        self._targets = read_targets(targets)
        self._strict = bool(targets)
        self._found = {(frozenset[str](), frozenset[str]()): Libraries()}

    def find(self, imports: Collection[str], packages: Collection[str]) -> Libraries:
        key = frozenset(name for module, name in OWN_LIBRARIES.items() if module in imports), frozenset(packages)
        if key not in self._found:
            from jobgen.export.vendor import vendor  # slow to import, and a small job does without

            self._found[key] = vendor(*key, self._targets, strict=self._strict)
        return self._found[key]
