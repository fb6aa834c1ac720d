from jobgen.components.api import Action, Does, Effect, FilePath, StepWriter, Touches, effects_of, setting
from jobgen.components.files.parsing import Encoding
from jobgen.runtime.files.recoding import recode


class ChangeFileEncoding(Action):
    """Writes a text file in another encoding, with its line endings as they are. A failure changes nothing.

    Unlike Talend's, it fails on bytes that are not text in `encoding`, and on a character that `to_encoding` lacks.

    ```yaml
    - tChangeFileEncoding:
        file: in/sales.csv
        encoding: windows-1252
        to: out/sales.csv
    ```
    """

    name = "tChangeFileEncoding"
    touches = Touches(file=Does.READS_FILE, to=Does.WRITES_FILE)

    file: FilePath = setting("The file to read.")
    encoding: Encoding = setting("Its encoding. `utf-8-sig` drops a byte-order mark.")
    to: FilePath | None = setting("The file to write. By default `file` itself.", None)
    to_encoding: Encoding = setting("The encoding to write. `utf-8-sig` starts with a byte-order mark.", "utf-8")

    def effects(self) -> list[Effect]:
        return [*(super().effects() or ()), *([] if self.to else effects_of(Does.WRITES_FILE, self.file))]

    def emit(self, step: StepWriter) -> None:
        step.write(step.call(recode, step.handle, self.file, self.to or self.file, self.encoding, self.to_encoding))
