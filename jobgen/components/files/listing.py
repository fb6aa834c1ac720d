from typing import Annotated, Literal

from pydantic import Field

from jobgen.components.api import (
    Call,
    Does,
    FilePath,
    Iteration,
    PlannedStep,
    Schema,
    Settings,
    StepWriter,
    Template,
    Touches,
    setting,
)
from jobgen.runtime.errors import JobError
from jobgen.runtime.files import listing

_Masks = Annotated[list[Template] | Template, Field(union_mode="left_to_right")]


class Masks(Settings):
    """Which of a folder's files count."""

    mask: _Masks = setting("What a whole name must fit, such as `*.csv`, or a list of these. By default all do.", [])
    exclude: _Masks = setting("Names to leave out, written like `mask`.", [])
    regex: bool = setting("The masks are regular expressions, not patterns with `*`, `?` and `[a-z]`.", False)
    case_sensitive: bool = setting("`*.csv` does not fit `SALES.CSV`, as in Talend.", False)

    def check_masks(self, step: PlannedStep) -> None:
        for masks in (self.mask, self.exclude):
            for mask in masks if isinstance(masks, list) else [masks]:
                try:
                    if not mask.snippets:
                        listing.mask_test(mask.constant, self.regex)
                except JobError as error:
                    step.fault(mask.location, error.message)

    def selection(self) -> list[Call]:
        """The argument that stands for these settings, if any is given."""
        given = {key: getattr(self, key) for key in Masks.model_fields if self.given(key)}
        return [Call(listing.Selection, **given)] if given else []


class FileList(Masks, Iteration):
    """Runs the steps in `each` once for every file in a folder.

    Unlike Talend's, it fails on a missing folder, ignores letter case, and leaves out hidden files, such as the
    `~$sales.xlsx` of an open workbook.

    ```yaml
    - tFileList:
        id: inbox
        directory: in
        mask: "*.csv"
        each:
          - tPython: print(globalMap["inbox_CURRENT_FILEPATH"])
    ```
    """

    name = "tFileList"
    publishes = (
        "CURRENT_FILE",
        "CURRENT_FILEPATH",
        "CURRENT_FILEDIRECTORY",
        "CURRENT_FILEEXTENSION",
        "CURRENT_ITERATION",
        "NB_FILE",
    )
    touches = Touches(directory=Does.READS_FILE)

    directory: FilePath = setting("The folder.")
    lists: Literal["files", "directories", "both"] = setting("What counts as an item.", "files")
    recursive: bool = setting("Look in subfolders too.", False)
    hidden: bool = setting("Include names that start with `.` or `~$`, as a mask such as `.env` also does.", False)
    order_by: Literal["path", "name", "size", "modified"] = setting("But for `path`, folders come first.", "path")
    descending: bool = setting("Reverse the order.", False)
    forward_slashes: bool = setting("Write paths with `/` on Windows too.", False)
    paths_as_written: bool = setting(
        "As in Talend, leave `.` and `..` in the paths, and a relative `directory` so in CURRENT_FILEDIRECTORY.", False
    )
    optional: bool = setting("A missing folder gives no files. Otherwise it fails the job.", False)
    fail_if_empty: bool = setting("Fail if the folder holds nothing that fits.", False)

    def plan(self, step: PlannedStep) -> dict[str, Schema]:
        self.check_masks(step)
        return {}

    def emit(self, step: StepWriter) -> None:
        own = [key for key in FileList.model_fields if key not in ("directory", "parallel", *Masks.model_fields)]
        step.open(listing.FileList, self.directory, *self.selection(), **{key: getattr(self, key) for key in own})
