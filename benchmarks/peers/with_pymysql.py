import csv
from itertools import islice

from common import IN, RESULT, connect, run, sales
from pymysql.cursors import SSCursor

INSERT = "insert into sales values (%s, %s, %s, %s, %s, %s, %s, %s)"


def send(statement, rows):
    link = connect()
    while batch := list(islice(rows, 10_000)):
        link.cursor().executemany(statement, batch)
    link.commit()


def xlsx_to_mysql():
    from openpyxl import load_workbook

    send(INSERT, load_workbook(f"{IN}/sales.xlsx", read_only=True).active.iter_rows(min_row=2, values_only=True))


def csv_to_mysql_by_insert():
    send(INSERT, sales())


def mysql_to_csv():
    cursor = connect().cursor(SSCursor)
    cursor.execute("select * from sales")
    with open(RESULT, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(column[0] for column in cursor.description)
        writer.writerows(cursor)


def db_update():
    changes = "sold = %s, city = %s, product = %s, quantity = %s, price = %s, discount = %s, customer = %s"
    send(f"update sales set {changes} where id = %s", ((*values, id) for id, *values in sales()))


def db_upsert():
    names = ("sold", "city", "product", "quantity", "price", "discount", "customer")
    send(f"{INSERT} on duplicate key update {', '.join(f'{name} = values({name})' for name in names)}", sales())


def db_insert_ignore():
    send(INSERT.replace("insert", "insert ignore"), sales())


def db_replace():
    send(INSERT.replace("insert", "replace"), sales())


def db_delete():
    send("delete from sales where id = %s", (row[:1] for row in sales()))


def db_row():
    send("update sales set quantity = %s where id = %s", ((row[4], row[0]) for row in sales()))


def db_function():
    cursor = connect().cursor()
    for row in sales():
        cursor.execute("select twice(%s)", row[:1])


def db_reload():
    cursor = connect().cursor()
    for row in sales():
        cursor.execute("select city from sales where id = %s", row[:1])
        print(row[0], *cursor.fetchone())


db_on_duplicate_update = db_upsert
run(globals())
