"""Java's types, as the text that names them: `int`, `String[]`, `Map<String,List<Date>>`."""

from __future__ import annotations

BOXES = {name: name.capitalize() for name in ("boolean", "byte", "short", "long", "float", "double")} | {
    "char": "Character",
    "int": "Integer",
}
OWN = "routines."  # before the name of a class that the project defines
_UNBOXED = {box: name for name, box in BOXES.items()}
NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")  # each widens to those after it, but for char
WHOLE = ("byte", "short", "int", "long")
BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
DEFAULTS: dict[str, object] = dict.fromkeys(WHOLE, 0) | {"float": 0.0, "double": 0.0, "boolean": False, "char": "\0"}


def unboxed(type: str) -> str:
    return _UNBOXED.get(type, type)


def boxed(type: str) -> str:
    return BOXES.get(type, type)


def is_number(type: str) -> bool:
    return unboxed(type) in NUMBERS


def promoted(*types: str) -> str:
    """The type in which Java calculates with numbers of these types."""
    return max("int", *map(unboxed, types), key=NUMBERS.index)


def widens(source: str, target: str) -> bool:
    return (
        source in NUMBERS and target in NUMBERS and target != "char" and NUMBERS.index(source) < NUMBERS.index(target)
    )


def is_array(type: str) -> bool:
    return type.endswith("[]")


def is_key(type: str) -> bool:
    """Whether a Python dict tells its values apart as Java does, and can give them in Java's order."""
    known = boxed(type) in (*BOXES.values(), "String", "Date", "LocalDate", "Object") and boxed(type) != "Float"
    return known or (type.startswith(OWN) and not is_array(type))


def class_of(type: str) -> str:
    return type if is_array(type) else type.partition("<")[0]


def arguments_of(type: str) -> list[str]:
    if is_array(type) or "<" not in type:
        return []
    return split_types(type[type.index("<") + 1 : -1])


def split_types(text: str) -> list[str]:
    found, depth = [""], 0
    for character in text.replace(" ", ""):
        depth += (character == "<") - (character == ">")
        if character == "," and not depth:
            found.append("")
        else:
            found[-1] += character
    return [each for each in found if each]
