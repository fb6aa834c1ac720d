"""For the work that nobody would give to pandas."""

import csv
import os
import shutil

from common import IN, OUT, RESULT, ROWS, SALES, run, sales


def write(header, rows):
    with open(RESULT, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def properties_input():
    with open(f"{IN}/sales.properties", encoding="utf-8") as file:
        write(["key", "value"], (line.rstrip("\n").split("=", 1) for line in file))


def file_facts():
    import hashlib

    with open(SALES, "rb") as file:
        print(hashlib.file_digest(file, "md5").hexdigest())
    with open(SALES, encoding="utf-8") as file:
        print(sum(1 for _ in file))


def file_copy():
    shutil.copy(SALES, OUT)


def archives():
    import zipfile

    with zipfile.ZipFile(f"{OUT}/sales.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        archive.write(SALES, "sales.csv")
    shutil.unpack_archive(f"{OUT}/sales.zip", OUT)
    os.remove(f"{OUT}/sales.zip")


def many_files():
    from pathlib import Path

    for number in range(ROWS):
        Path(OUT, f"{number}.flag").touch()
    for path in sorted(Path(OUT).glob("*.flag")):
        if path.exists():
            path.unlink()


def iterate():
    write(["id", "city"], ((row[0], row[2]) for row in sales()))


def warnings():
    import logging

    for row in sales():
        logging.warning("sale %s", row[0])


def system():
    import subprocess

    for _ in range(ROWS):
        subprocess.run(["true"], check=True)


def rest_client():
    import requests

    with requests.Session() as session:
        session.trust_env = False
        write(["id", "body"], ((id, session.get(f"{os.environ['URL']}/{id}").text) for id, *_ in sales()))


def send_mail():
    import smtplib
    from email.message import EmailMessage

    for id, _, city, *_ in sales():
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = "etl@example.org", "sales@example.org", f"Sale {id}"
        message.set_content(city)
        with smtplib.SMTP("127.0.0.1", int(os.environ["URL"]), "localhost") as link:
            link.send_message(message)


run(globals())
