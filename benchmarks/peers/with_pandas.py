import os

import pandas as pd
from common import CUSTOMERS, IN, OUT, PEOPLE, REGIONS, RESULT, ROWS, SALES, SPLIT_COLUMNS, connect, run


def sales(path=SALES):
    return pd.read_csv(path, parse_dates=["sold"])


def write(frame, path=RESULT, **options):
    frame.to_csv(path, index=False, **options)


def engine(dialect="mysql+pymysql"):
    from sqlalchemy import create_engine

    return create_engine(f"{dialect}://", creator=connect)


def load(frame):
    frame.to_sql("sales", engine(), if_exists="append", index=False, chunksize=10_000)


def xlsx_to_mysql():
    load(pd.read_excel(f"{IN}/sales.xlsx", engine="calamine"))


def csv_to_mysql():
    load(sales())


csv_to_mysql_by_insert = csv_to_mysql


def mysql_to_csv():
    write(pd.read_sql("select * from sales", engine()))


def filter_map():
    kept = sales().query("quantity >= 5")
    day, total = kept.sold.dt.strftime("%d/%m/%Y"), (kept.quantity * kept.price).round(2)
    write(kept[["id", "product"]].assign(city=kept.city.str.upper(), day=day, total=total))


def lookup_split():
    joined = sales().merge(pd.read_csv(CUSTOMERS), on="customer")
    for region in REGIONS:
        write(joined.loc[joined.region == region, SPLIT_COLUMNS], f"{OUT}/{region}.csv")


def quoted_group():
    people = pd.read_csv(PEOPLE)
    groups = people.assign(host=people.email.str.split("@").str[1]).groupby(["region", "host"], as_index=False)
    write(groups.agg(people=("id", "size"), points=("points", "sum")))


def copy():
    write(sales())


def copy_wide():
    write(pd.read_csv(f"{IN}/wide.csv", parse_dates=list(range(3, 100, 4))))


def copy_decimals():
    write(pd.read_csv(f"{IN}/decimals.csv"))


def copy_moments():
    frame = pd.read_csv(f"{IN}/moments.csv", parse_dates=["opened"])
    pattern = "%d/%m/%Y %H:%M:%S"
    write(frame.assign(closed=pd.to_datetime(frame.closed, format=pattern).dt.strftime(pattern)))


def copy_notes():
    write(pd.read_csv(f"{IN}/notes.csv"))


def copy_latin9():
    write(pd.read_csv(f"{IN}/french.csv", sep=";", decimal=",", encoding="latin9"))


def copy_sparse():
    write(sales(f"{IN}/sparse.csv"))


def positional_input():
    write(pd.read_fwf(f"{IN}/sales.txt", widths=[14] * 8, names=pd.read_csv(SALES, nrows=0).columns))


def full_row_input():
    write(pd.read_csv(f"{IN}/sales.txt", sep="\0", names=["line"]))


def excel_input():
    write(pd.read_excel(f"{IN}/sales.xlsx", engine="calamine"))


def excel_output():
    sales().to_excel(f"{OUT}/result.xlsx", index=False)


def json_input():
    write(pd.read_json(f"{IN}/sales.jsonl", lines=True))


def json_output():
    pd.read_csv(SALES).to_json(f"{OUT}/result.jsonl", orient="records", lines=True)


def xml_input():
    write(pd.read_xml(f"{IN}/sales.xml"))


def xml_output():
    pd.read_csv(SALES).to_xml(f"{OUT}/result.xml", index=False)


def sort():
    write(sales().sort_values(["city", "price"], ascending=[True, False]))


def unique():
    write(sales().drop_duplicates(["customer", "city"]))


def aggregate():
    groups = sales().groupby("customer", as_index=False)
    results = {"total": ("price", "sum"), "mean": ("discount", "mean"), "latest": ("sold", "max")}
    write(groups.agg(**results, cities=("city", "nunique")))


def join():
    write(sales().merge(pd.read_csv(CUSTOMERS)[["customer", "name"]], how="left", on="customer"))


def large_lookup():
    write(sales()[["id"]].merge(sales()[["id", "city", "price"]], on="id"))


def convert_type():
    write(sales().astype({"customer": str, "quantity": float}))


def replace():
    frame = sales()
    write(frame.assign(city=frame.city.str.replace(" ", "_")))


def normalize():
    frame = sales()
    write(frame.assign(city=frame.city.str.split(" ")).explode("city"))


def denormalize():
    write(sales().groupby("customer", as_index=False)["product"].agg(";".join))


def extract_delimited():
    frame = sales()
    write(frame[["id"]].join(frame.city.str.split(" ", expand=True).set_axis(["town", "zone"], axis=1)))


def extract_regex():
    frame = sales()
    write(frame[["id"]].join(frame["product"].str.extract(r"(?P<word>.+)-(?P<number>\d+)")))


def split_row():
    frame = sales()
    write(pd.concat(frame[["id", name]].rename(columns={name: "label"}) for name in ("city", "product")))


def unite():
    write(pd.concat([sales(), sales()]))


def compliance():
    frame = sales()
    write(frame[frame.city.notna() & (frame.city.str.len() <= 20)])


def pivot():
    frame = sales()
    write(frame.pivot_table("quantity", "city", "discount", "sum", sort=False).reset_index())


def python_row():
    frame = sales()
    write(frame.assign(city=frame.city.str.title(), initial=frame.city.str[0]))


def log_row():
    print(sales().to_csv(sep="|", index=False, header=False))


def row_generator():
    numbers = pd.Series(range(1, ROWS + 1))
    write(pd.DataFrame({"id": numbers, "code": "C" + numbers.astype(str)}))


def text_routines():
    frame = sales()
    city, product = frame.city.str, frame["product"].str
    texts = {"left": city[:3], "padded": city.rjust(12, "*"), "changed": product.replace(r"\d+", "#", regex=True)}
    write(frame[["id"]].assign(**texts, upper=product.upper(), length=product.len()))


def date_routines():
    frame = sales()
    sold = frame.sold
    dates = {"due": sold + pd.DateOffset(months=1), "month_end": sold + pd.offsets.MonthEnd(0)}
    write(frame[["id"]].assign(**dates, age=(sold - pd.Timestamp(2024, 1, 1)).dt.days, year=sold.dt.year))


def number_routines():
    frame = sales()
    numbers = {"number": frame.index + 1, "root": frame.quantity**0.5, "rest": frame.customer % 7}
    write(frame[["id"]].assign(**numbers, size=frame.discount.abs()))


def sqlite_output():
    import sqlite3

    with sqlite3.connect(f"{OUT}/sales.db") as link:
        pd.read_csv(SALES).to_sql("sales", link, index=False)
        write(pd.read_sql("select * from sales", link))
    os.remove(f"{OUT}/sales.db")


def postgresql():
    link = engine("postgresql+psycopg2")
    sales().to_sql("sales", link, if_exists="replace", index=False, chunksize=10_000)
    write(pd.read_sql("select * from sales", link))


def postgresql_upsert():
    from sqlalchemy.dialects.postgresql import insert

    def upsert(table, link, names, rows):
        statement = insert(table.table)
        statement = statement.on_conflict_do_update(index_elements=["id"], set_=dict(statement.excluded))
        link.execute(statement, [dict(zip(names, row, strict=True)) for row in rows])

    frame = sales()
    with engine("postgresql+psycopg2").begin() as link:
        frame[frame.id % 2 == 0].to_sql("sales", link, if_exists="replace", index=False, chunksize=10_000)
        link.exec_driver_sql("alter table sales add primary key (id)")
        frame.to_sql("sales", link, if_exists="append", index=False, chunksize=10_000, method=upsert)


def scd():
    import sqlite3

    with sqlite3.connect(f"{OUT}/sales.db") as link:
        sales()[["id", "city"]].assign(version=1, active=1).to_sql("places", link, index=False)
        link.execute("create index by_id on places (id)")
        new = sales()[["id", "city"]]
        new["city"] = new.city.where(new.id % 10 > 0, "moved")
        both = new.merge(pd.read_sql("select * from places where active", link), on="id", suffixes=("", "_old"))
        changed = both[both.city != both.city_old].drop(columns="city_old")
        link.executemany("update places set active = 0 where id = ?", zip(changed.id.tolist()))
        changed.assign(version=changed.version + 1).to_sql("places", link, index=False, if_exists="append")
        write(pd.read_sql("select id, city, version, active from places where id % 10 = 0", link))
    os.remove(f"{OUT}/sales.db")


def extract_json():
    import json

    frame = pd.read_csv(f"{IN}/documents.csv")
    write(frame[["id"]].join(pd.DataFrame(frame.json.map(json.loads).tolist())))


def extract_xml():
    from lxml.etree import fromstring

    frame = pd.read_csv(f"{IN}/documents.csv")
    fields = [{field.tag: field.text for field in fromstring(text)} for text in frame.xml]
    write(frame[["id"]].join(pd.DataFrame(fields)))


def filter_row():
    frame = sales()
    write(frame[frame.quantity >= 5])
    write(frame[frame.quantity < 5], f"{OUT}/few.csv")


def replicate():
    frame = sales()
    write(frame)
    write(frame[:1000], f"{OUT}/sample.csv")


def bad_rows():
    frame = sales()
    write(frame[frame.city.str.len() <= 8])
    write(frame.loc[frame.city.str.len() > 8, ["id", "city"]], f"{OUT}/bad.csv")


def fixed_flow():
    write(pd.DataFrame({"id": 1, "city": "Cluj"}, range(ROWS)))


def python_flex():
    frame = sales()
    write(frame.assign(so_far=frame.quantity.cumsum()))


def log_table():
    print(sales().to_string(index=False))


def sort_moments():
    write(pd.read_csv(f"{IN}/moments.csv", parse_dates=["opened"]).sort_values("opened"))


def sort_sorted():
    write(sales().sort_values("id"))


def aggregate_distinct():
    write(sales().groupby("id", as_index=False).agg(total=("quantity", "sum")))


hash_rows = buffer_rows = copy
run(globals())
