"""The snippets in cases/*.txt. Each ends with `//=>` and what real Java printed for it, as JSON.

To record those results again: python -m tests.java.snippets
"""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
ROUTINES = {path.stem: path.read_text("utf-8") for path in sorted((HERE / "routines").glob("*.java"))}
ZONE = "Europe/Paris"
# Each column of `row1`: its Java type and value, and its type and value in a job.
COLUMNS = {
    "text": ("String", '" Héllo, World "', "string", '" Héllo, World "'),
    "csv": ("String", '"a,b,,c,,"', "string", '"a,b,,c,,"'),
    "empty": ("String", '""', "string", '""'),
    "none": ("String", "null", "string", "None"),
    "seven": ("Integer", "7", "integer", "7"),
    "minus": ("int", "-7", "integer", "-7"),
    "zero": ("int", "0", "integer", "0"),
    "large": ("Integer", "2000000000", "integer", "2000000000"),
    "missing": ("Integer", "null", "integer", "None"),
    "big": ("Long", "12345678901L", "long", "12345678901"),
    "ratio": ("Double", "2.5", "double", "2.5"),
    "tenth": ("Float", "0.1f", "float", "0.1"),
    "price": ("BigDecimal", 'new BigDecimal("19.990")', "decimal", 'Decimal("19.990")'),
    "flag": ("Boolean", "true", "boolean", "True"),
    "letter": ("char", "'b'", "string", '"b"'),
    "day": ("Date", "new Date(1706709907089L)", "datetime", "datetime(2024, 1, 31, 15, 5, 7, 89000)"),
}
_PACKAGES = "io math nio.charset nio.file net security text time time.format time.temporal util util.concurrent"
_PACKAGES += " util.regex util.stream"
_SNIPPET = re.compile(r"(?ms)^(?!#|$)(.+?)\s*//=>([^\n]*)$")


@dataclass
class Snippet:
    java: str
    printed: str

    @property
    def statements(self):
        return self.java if self.java.endswith((";", "}")) else f'System.out.println("" + ({self.java}));'


def files():
    return sorted((HERE / "cases").glob("*.txt"))


def read(path):
    return [Snippet(java, json.loads(printed or "null")) for java, printed in _SNIPPET.findall(path.read_text("utf-8"))]


def printed_by_java(snippets):
    """What each prints, less its last line end. One that throws ends with `error`."""
    imports = "".join(f"import java.{name}.*;" for name in _PACKAGES.split())
    fields = "".join(f"{type} {name} = {value};" for name, (type, value, *_) in COLUMNS.items())
    methods = "\n".join(
        f"static void m{n}() throws Exception {{\n{each.statements}\n}}" for n, each in enumerate(snippets)
    )
    calls = "\n".join(
        f'try {{ m{n}(); }} catch (Exception e) {{ System.out.println("error"); }} System.out.print("\\1");'
        for n in range(len(snippets))
    )
    main = f"""{imports} import routines.*; public class Main {{
        static class Row {{ {fields} }} static Row row1 = new Row();
        static Map<String, Object> globalMap = new HashMap<>();
        {methods} public static void main(String[] arguments) {{ {calls} }} }}"""
    with TemporaryDirectory() as folder:
        for name, source in (ROUTINES | {"Main": main}).items():
            Path(folder, f"{name}.java").write_text(source, "utf-8")
        sources = [f"{name}.java" for name in (*ROUTINES, "Main")]
        subprocess.run(
            ["javac", "-nowarn", "-encoding", "UTF-8", "-d", "out", "-cp", "out", *sources], cwd=folder, check=True
        )
        options = [f"-Duser.timezone={ZONE}", "-Duser.language=en", "-Duser.country=US", "-Dfile.encoding=UTF-8"]
        return results_in(
            subprocess.check_output(["java", *options, "-cp", "out", "Main"], cwd=folder, encoding="utf-8")
        )


def results_in(output):
    return [each.removesuffix("\n") for each in output.split("\1")[:-1]]


def record(path):
    results = iter(printed_by_java(read(path)))

    def with_result(match):
        return f"{match[0][: match.start(2) - match.start()]} {json.dumps(next(results), ensure_ascii=False)}"

    path.write_text(_SNIPPET.sub(with_result, path.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    for file in files():
        record(file)
