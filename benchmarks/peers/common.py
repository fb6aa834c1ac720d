"""What each peer's script starts from. A script has a function for each workload, and runs the one named."""

import csv
import os
import sys
from importlib import import_module
from itertools import islice
from urllib.parse import parse_qs, urlsplit

IN, OUT, ROWS = os.environ["IN"], os.environ["OUT"], int(os.environ["ROWS"])
SALES, PEOPLE, CUSTOMERS = (f"{IN}/{name}.csv" for name in ("sales", "people", "customers"))
RESULT = f"{OUT}/result.csv"
REGIONS = ("north", "south", "east", "west")
SPLIT_COLUMNS = ["id", "sold", "product", "quantity", "price", "name"]


def sales():
    with open(SALES, newline="", encoding="utf-8") as file:
        yield from islice(csv.reader(file), 1, None)


def connect(**options):
    url = urlsplit(os.environ["URL"].removeprefix("jdbc:"))
    driver = import_module("pymysql" if url.scheme == "mysql" else "psycopg2")
    login = {"user": parse_qs(url.query)["user"][0], "password": os.environ["DB_PASSWORD"]}
    return driver.connect(host=url.hostname, port=url.port, database=url.path[1:], **login, **options)


def run(functions):
    functions[sys.argv[1]]()
