"""Seeded inputs. Each is made when a workload first needs it, and kept."""

import csv
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

from openpyxl import Workbook

Rows = Iterator[list[Any]]

CITIES = [f"{name} {zone}" for name in ("Cluj", "Iași", "Brașov", "Arad", "Sibiu") for zone in range(1, 41)]
REGIONS = ("north", "south", "east", "west")
WORDS = ("order", "late", "paid", "café", "crème", "box", "urgent", "call", "return", "12€", "gift", "invoice")
CUSTOMERS = 10_000
FIRST_DAY = date(2024, 1, 1)


@dataclass
class Input:
    schema: dict[str, str]
    rows: Callable[[Random, int], Rows]
    encoding: str = "utf-8"
    dialect: dict[str, Any] = field(default_factory=dict)


def _amount(random: Random, most: int, places: int = 2) -> Decimal:
    return Decimal(random.randrange(1, most * 10**places)).scaleb(-places)


def _day(random: Random) -> date:
    return FIRST_DAY + timedelta(random.randrange(730))


def _sales(random: Random, count: int) -> Rows:
    products = [(f"{random.choice(WORDS)}-{number}", _amount(random, 500)) for number in range(5000)]
    for id in range(1, count + 1):
        product, price = random.choice(products)
        sold, city, customer = _day(random), random.choice(CITIES), random.randrange(CUSTOMERS)
        yield [id, sold, city, product, random.randrange(20), price, random.randrange(30) / 100, customer]


def _customers(random: Random, _: int) -> Rows:
    return ([id, f"Customer {id}", random.choice(REGIONS)] for id in range(CUSTOMERS))


def _people(random: Random, count: int) -> Rows:
    for id in range(1, count + 1):
        first, last = f"First{random.randrange(3000)}", f"Last{random.randrange(50_000)}"
        address = f"{random.randrange(1, 300)}, {random.choice(WORDS)} street", random.choice(CITIES)
        contact = f"{first}@host{random.randrange(50)}.example", f"07{random.randrange(10**8):08}"
        facts = random.choice(REGIONS), _day(random), random.randrange(1000), _amount(random, 9000)
        yield [id, first, last, *address, *contact, *facts, random.choice(WORDS)]


def _wide(random: Random, count: int) -> Rows:
    for _ in range(count):
        groups = ((random.randrange(10**6), random.choice(WORDS), _amount(random, 99), _day(random)) for _ in range(25))
        yield [value for group in groups for value in group]


def _decimals(random: Random, count: int) -> Rows:
    return ([id, *(_amount(random, 10**7, 4) for _ in range(5))] for id in range(count))


def _moments(random: Random, count: int) -> Rows:
    for id in range(count):
        one, other = (datetime(2020, 1, 1) + timedelta(seconds=random.randrange(10**8)) for _ in range(2))
        yield [id, one, f"{other:%d/%m/%Y %H:%M:%S}"]


def _notes(random: Random, count: int) -> Rows:
    words = (*WORDS, "then,", '"as agreed"', "end.\nNext")
    return ([id, " ".join(random.choices(words, k=40))] for id in range(count))


def _french(random: Random, count: int) -> Rows:
    for id in range(count):
        yield [id, " ".join(random.choices(WORDS, k=3)), str(_amount(random, 900)).replace(".", ",")]


def _sparse(random: Random, count: int) -> Rows:
    for id, *values in _sales(random, count):
        yield [id, *(value if random.random() < 0.4 else None for value in values)]


def _documents(random: Random, count: int) -> Rows:
    for id, _, city, _, quantity, *_ in _sales(random, count):
        xml = f"<sale><city>{city}</city><quantity>{quantity}</quantity></sale>"
        yield [id, json.dumps({"city": city, "quantity": quantity}), xml]


def _schema(text: str) -> dict[str, str]:
    return dict(column.split(": ") for column in text.split("; "))


SALES = _schema(
    "id: integer key; sold: date; city: string(40); product: string(40); quantity: integer; price: decimal(10,2); "
    "discount: double; customer: integer"
)
PEOPLE = _schema(
    "id: integer; first: string; last: string; street: string; city: string; email: string; phone: string; "
    "region: string; joined: date; points: integer; balance: decimal(10,2); tag: string"
)
WIDE_TYPES = ("integer", "string", "decimal(6,2)", "date")
INPUTS = {
    "sales": Input(SALES, _sales),
    "customers": Input(_schema("customer: integer key; name: string; region: string"), _customers),
    "people": Input(PEOPLE, _people, dialect={"quoting": csv.QUOTE_ALL}),
    "wide": Input({f"c{number}": WIDE_TYPES[number % 4] for number in range(100)}, _wide),
    "decimals": Input({"id": "integer"} | dict.fromkeys("abcde", "decimal(18,4)"), _decimals),
    "moments": Input(_schema('id: integer; opened: datetime; closed: datetime "dd/MM/yyyy HH:mm:ss"'), _moments),
    "notes": Input(_schema("id: integer; note: string"), _notes),
    "french": Input(_schema("id: integer; label: string; amount: decimal(8,2)"), _french, "latin9", {"delimiter": ";"}),
    "sparse": Input(SALES, _sparse),
    "documents": Input(_schema("id: integer; json: string; xml: string"), _documents),
}


def make_input(path: Path, count: int) -> None:
    """The file's stem names the input, and its suffix the format."""
    if not path.exists():
        source, unfinished = INPUTS[path.stem], path.with_name("unfinished")
        _WRITERS[path.suffix](unfinished, source, source.rows(Random(path.stem), count))
        unfinished.rename(path)


def _write_csv(path: Path, source: Input, rows: Rows) -> None:
    with path.open("w", encoding=source.encoding, newline="") as file:
        writer = csv.writer(file, lineterminator="\n", **source.dialect)
        writer.writerow(source.schema)
        writer.writerows(rows)


def _write_xlsx(path: Path, source: Input, rows: Rows) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sales")
    sheet.append(list(source.schema))
    for row in rows:
        sheet.append(row)
    book.save(path)


def _write_json_lines(path: Path, source: Input, rows: Rows) -> None:
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            plain = (float(value) if isinstance(value, Decimal) else value for value in row)
            print(json.dumps(dict(zip(source.schema, plain, strict=True)), default=str), file=file)


def _write_xml(path: Path, source: Input, rows: Rows) -> None:
    element = "<row>" + "".join(f"<{name}>{{}}</{name}>" for name in source.schema) + "</row>\n"
    with path.open("w", encoding="utf-8") as file:
        file.write("<rows>\n")
        file.writelines(element.format(*row) for row in rows)
        file.write("</rows>\n")


def _write_fixed(path: Path, _: Input, rows: Rows) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines("".join(str(value).ljust(14) for value in row) + "\n" for row in rows)


def _write_properties(path: Path, _: Input, rows: Rows) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"sale.{id}={city}\n" for id, _, city, *_ in rows)


_WRITERS = {
    ".properties": _write_properties,
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".xml": _write_xml,
    ".txt": _write_fixed,
}
