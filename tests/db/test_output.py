"""tDBOutput's actions and rejects, which give the same results on every dialect."""

import random

from tests.db.bench import SERVERS_IF_FULL, on, show

PAIRS = {"id": "integer key", "name": "string(20)"}
TABLE = "create table {} (id int primary key, name varchar(20))"


def test_each_action_gives_what_it_would_row_by_row(db):
    chance = random.Random(5)
    old = dict.fromkeys(range(0, 900, 2), "old")
    # One batch without a repeated key, then others with many.
    ids = [*chance.sample(range(900), 600), *chance.choices(range(900), k=400)]
    rows = [(id, f"100% it's {number}") for number, id in enumerate(ids)]
    first, last = dict(reversed(rows)), dict(rows)
    matched = sum(id in old for id in ids)
    expected = {
        "upsert": old | last,
        "update": {id: last.get(id, "old") for id in old},
        "delete": {id: "old" for id in old if id not in last},
        "insert_ignore": first | old,
        "replace": old | last,
        "on_duplicate_update": old | last,
    }
    steps = []
    for action in expected:
        db.sql(TABLE.format(f"t_{action}"), f"insert into t_{action} values {str(list(old.items()))[1:-1]}")
        skip = ", skip_unmatched: true" * (action == "update")
        steps.append(
            f"- tDBOutput: {{id: {action}, from: a, connection: db, table: t_{action}, action: {action}{skip}}}"
        )
    db.job(
        db.source("a", PAIRS, rows),
        *steps,
        show("upsert", "", "_INSERTED", "_UPDATED", "_COMMITTED"),
        show("update", "", "_UPDATED", "_SKIPPED"),
        show("delete", "_DELETED"),
        show("insert_ignore", "_INSERTED", "_SKIPPED"),
    )
    lines, new = db.run().lines, len(last.keys() - old.keys())
    assert {action: dict(db.rows(f"t_{action}")) for action in expected} == expected
    assert lines == [
        f"1000 {new} {1000 - new} 1000",
        f"{matched} {matched} {1000 - matched}",
        f"{len(last) - new}",
        f"{new} {1000 - new}",
    ]


def test_keys_of_several_columns_with_nulls_and_chosen_columns(db):
    schema = {"a": "integer", "b": "string(5)", "x": "string(5)", "y": "string(5)"}
    for table in ("plain", "nulls", "gone"):
        db.sql(
            f"create table {table} (a int, b varchar(5), x varchar(5), y varchar(5))",
            f"insert into {table} values (1, 'k', 'old', 'old'), (2, null, 'old', 'old'), (3, 'k', 'old', 'old')",
        )
    common = "from: a, connection: db, key: [a, b]"
    db.job(
        db.source("a", schema, [(1, "k", "new", "new"), (2, None, "new", "new")]),
        f"- tDBOutput: {{id: plain, {common}, table: plain, action: update, update_columns: [x]}}",
        "- tLogRow: {from: plain.reject}",
        f"- tDBOutput: {{{common}, table: nulls, action: upsert, match_null_keys: true}}",
        f"- tDBOutput: {{{common}, table: gone, action: delete, match_null_keys: true}}",
    )
    (line,) = db.run().lines
    assert line.startswith("2||new|new|02000|plain has no row with a 2, b ")
    assert db.rows("plain") == [(1, "k", "new", "old"), (2, None, "old", "old"), (3, "k", "old", "old")]
    assert db.rows("nulls") == [(1, "k", "new", "new"), (2, None, "new", "new"), (3, "k", "old", "old")]
    assert db.rows("gone") == [(3, "k", "old", "old")]


def test_rejects_are_exactly_the_refused_rows(db):
    db.sql(
        "create table parent (id int primary key)",
        "insert into parent values (1)",
        "create table t (id int primary key, name varchar(5) not null, amount int check (amount >= 0), parent int, "
        "foreign key (parent) references parent (id))",
    )
    rows = [[id, "ok", id, 1] for id in range(12_000)]
    faults = {0: (1, None), 150: (0, 149), 151: (2, -1), 5100: (3, 9), 11_999: (0, 7)}
    if db.dialect != "sqlite":
        faults |= {300: (1, "too long"), 301: (1, "space  "), 7000: (2, 2**40)}
    for position, (column, value) in faults.items():
        rows[position][column] = value
    db.job(
        db.source("a", {"id": "integer", "name": "string", "amount": "long", "parent": "integer"}, rows),
        "- tDBOutput: {id: out, connection: db, table: t}",
        "- tFileOutputDelimited: {file: '${context.dir}/written', header: false}",
        "- tLogRow: {from: out.reject}",
        show("out", "", "_REJECTED", "_COMMITTED"),
    )
    *rejects, counts = db.run().lines
    good = [tuple(row) for position, row in enumerate(rows) if position not in faults]
    assert db.rows("t") == good
    assert len(db.project.file("written").read_text().splitlines()) == len(good)
    assert [line.split("|")[:4] for line in rejects] == [
        ["" if value is None else str(value) for value in rows[position]] for position in sorted(faults)
    ]
    assert rejects[1].split("|")[4].startswith("23")
    assert counts == f"{len(good)} {len(faults)} {len(good)}"


def test_table_actions(db):
    for table in ("kept", "dropped", "cleared", "truncated"):
        db.sql(TABLE.format(table), f"insert into {table} values (9, 'old')")
    actions = {"made": "create", "kept": "create_if_missing", "dropped": "drop_and_create"}
    actions |= {"cleared": "clear", "truncated": "truncate", "fresh": "drop_and_create"}
    db.job(
        db.source("a", PAIRS, [(1, "new")]),
        *(f"- tDBOutput: {{connection: db, table: {table}, table_action: {each}}}" for table, each in actions.items()),
    )
    db.run()
    assert db.tables() == sorted(actions)
    expected = dict.fromkeys(actions, [(1, "new")]) | {"kept": [(1, "new"), (9, "old")]}  # noqa: RUF024
    assert {table: db.rows(table) for table in actions} == expected
    assert "the table made exists already" in db.fails()
    db.sql("drop table made")
    db.give("a", [])
    db.run()
    assert [table for table in actions if db.count(table)] == ["kept"]


def test_a_table_is_reloaded_from_itself(db):
    db.sql(TABLE.format("t"), f"insert into t values {str([(id, 'x' * 20) for id in range(8000)])[1:-1]}")
    steps = [
        f"""
        - tDBInput: {{{reader}, query: "select id + 1 as id, name from t", schema: {{id: integer key, name: string}}}}
        - tDBOutput: {{connection: db, table: t, table_action: {action}}}"""
        for reader in ("connection: db", "ADDRESS")
        for action in ("truncate", "drop_and_create")
    ]
    db.job(*steps, connection="auto_commit: true, lock_timeout: 5")
    db.run()
    assert db.rows("t") == [(id + 4, "x" * 20) for id in range(8000)]


def test_truncate_can_restart_ids(db):
    numbered = {"sqlite": "integer primary key autoincrement", "mysql": "int auto_increment primary key"}
    for table in ("counted", "restarted"):
        db.sql(f"create table {table} (id {numbered.get(db.dialect, 'serial')}, name text)")
        db.sql(f"insert into {table} (name) values ('old')")
    db.job(
        db.source("a", {"name": "string"}, [("new",)]),
        "- tDBOutput: {ADDRESS, table: counted, table_action: truncate}",
        db.source("b", {"name": "string"}, [("new",)]),
        "- tDBOutput: {ADDRESS, table: restarted, table_action: truncate, restart_ids: true}",
    )
    db.run()
    assert (db.rows("counted"), db.rows("restarted")) == ([(2, "new")], [(1, "new")])


def test_mistakes_about_the_table_are_explained(db):
    db.sql(
        TABLE.format("parent"),
        "create table child (id int, foreign key (id) references parent (id) on delete cascade)",
        "insert into parent values (1, 'old')",
        "insert into child values (1)",
    )
    db.job(
        db.source("a", PAIRS, [(2, "new")]),
        "- tDBOutput: {connection: db, table: '${context.table}', table_action: truncate}",
        variables="table: string",
    )
    assert "the table absent does not exist" in db.fails(table="absent")
    assert "the table has no column name; it has id" in db.fails(table="child")
    assert "child refers to parent by a foreign key" in db.fails(table="parent")
    assert db.rows("child") == [(1,)]


def test_a_missing_number_is_generated_and_names_are_quoted(db):
    db.job(
        """
        - tCreateTable:
            connection: db
            table: order
            schema: {id: integer key auto_increment, Shop 1: string, select: string}
        """,
        db.source("a", {"id": "integer", "Shop 1": "string", "kind": 'string as "select"'}),
        "- tDBOutput: {connection: db, table: order}",
        """
        - tDBInput:
            connection: db
            query: select * from ${ident("order")} order by id
            schema: {id: integer, Shop 1: string, select: string}
        - tLogRow:
        """,
    )
    db.give("a", [(None, "a", "b")] * 30 + [(500, "c", "d")])
    assert db.run().lines == [*(f"{id}|a|b" for id in range(1, 31)), "500|c|d"]


def test_commit_every_keeps_whole_intervals(db):
    db.sql(TABLE.format("t"))
    db.job(
        db.source("a", PAIRS, [*((id, "a") for id in range(250)), (1, "again")]),
        "- tDBOutput: {id: out, ADDRESS, table: t, commit_every: 100}",
        more=f"on_error:\n  {show('out', '_COMMITTED')}",
    )
    result = db.run(code=1)
    assert "row 251 of a" in result.stderr
    assert (result.lines, db.count("t")) == (["200"], 200)


@on(*SERVERS_IF_FULL)
def test_rows_that_refer_to_another_writers_follow_them(db):
    db.sql(TABLE.format("parent"), "create table child (id int, name text, foreign key (id) references parent (id))")
    db.job(
        db.source("a", PAIRS, [(id, "a") for id in range(7000)]),
        "- tDBOutput: {ADDRESS, table: parent}",
        "- tDBOutput: {ADDRESS, table: child}",
    )
    db.run()
    assert db.count("child") == 7000
