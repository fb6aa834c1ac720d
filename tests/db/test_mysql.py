"""The ways in which MySQL loses or changes rows without an error."""

import os
import subprocess
import sys
from pathlib import Path

import pymysql
import pytest

from tests.db.bench import Bench, on, show
from tests.mysql_server import running_server

PAIRS = {"id": "integer", "name": "string"}
FILLER = [(id, f"n{id}") for id in range(100, 400)]  # enough for LOAD DATA


@pytest.fixture(scope="module")
def own_server():
    with running_server("--sql-mode=", "--max-allowed-packet=1M") as server:
        yield server


@pytest.fixture
def lax(project, own_server):
    """A server with no strict mode and small packets, whose global settings a test may change."""
    own_server.admin("set global local_infile = 1, global sql_mode = ''")
    return Bench(project, "mysql", own_server.new_database())


def loads(db):
    return int(db.server.admin("show global status like 'Com_load'")[0][1])


def test_load_data_and_insert_give_the_same_rows_and_rejects(lax):
    lax.sql(
        "create table t (id int not null, name varchar(8) unique, latin varchar(5) charset latin1, day date, "
        "stamp timestamp not null default current_timestamp, small tinyint, kind enum('a', 'b'))",
        "create trigger touch before insert on t for each row set new.small = new.small",
    )
    good = {"id": 1, "name": None, "latin": "é", "day": "2024-02-29", "stamp": "2024-01-01", "small": 1, "kind": "a"}
    kept = [{"name": name} for name in ("Ana", "Ion", "c\\o Ana", "D:\\in\\", "\\N", "NULL", "it's", "100%")]
    refused = [{"name": "ana"}, {"name": "ABCDEFGHI"}, {"id": None}, {"latin": "ș"}, {"day": "2023-02-29"}]
    refused += [{"day": "0000-00-00"}, {"stamp": None}, {"small": 300}, {"small": "x"}, {"kind": "c"}]
    changes = [each for change in kept + refused for each in (change, *[{}] * 200)]
    lax.job(
        lax.source("a", dict.fromkeys(good, "object"), [tuple((good | change).values()) for change in changes]),
        "- tDBOutput: {id: out, connection: db, table: t, table_action: clear}",
        "- tLogRow: {from: out.reject}",
    )
    outcomes = []
    for allowed, mode in ((1, ""), (0, ""), (0, "NO_BACKSLASH_ESCAPES,ANSI_QUOTES"), (1, "NO_BACKSLASH_ESCAPES")):
        lax.server.admin(f"set global local_infile = {allowed}, global sql_mode = '{mode}'")
        before, result = loads(lax), lax.run()
        assert ("sent by INSERT" in result.stderr) != (loads(lax) - before > 2) == bool(allowed)
        outcomes.append((result.lines, lax.sql("select * from t order by name")))
    assert outcomes[1:] == outcomes[:1] * 3
    rejects, rows = outcomes[0]
    assert (len(rejects), len(rows)) == (len(refused), len(changes) - len(refused))
    assert {row[1] for row in rows} == {None, *(each["name"] for each in kept)}
    assert "column name" in rejects[1] and "ABCDEFGHI" in rejects[1]


def test_rows_near_max_allowed_packet(lax):
    rows = [(1, "'" * 1_000_000), (2, "a" * 1_100_000), *((id, "\\" * 90_000) for id in range(3, 40))]
    lax.job(
        lax.source("a", PAIRS, rows),
        "- tDBOutput: {id: out, connection: db, table: t, table_action: create}",
        "- tPython: {from: out.reject, code: 'print(row.id, row.errorMessage)'}",
    )
    (line,) = lax.run().lines
    assert line.startswith("2 column name") and "max_allowed_packet" in line
    assert lax.rows("t") == rows[:1] + rows[2:]


@on("mysql")
def test_an_upsert_follows_the_collation_and_keeps_children(db):
    db.sql(
        "create table t (id int auto_increment primary key, name varchar(9) unique, hits int)",
        "create table child (id int, foreign key (id) references t (id) on delete cascade)",
        "insert into t values (7, 'Ana', 0)",
        "insert into child values (7)",
    )
    filler = [(name, 0) for _, name in FILLER]
    db.job(
        db.source("a", {"name": "string key", "hits": "integer"}, [*filler, ("ana", 1), ("Ion", 2), ("ION", 3)]),
        "- tDBOutput: {id: out, connection: db, table: t, action: upsert}",
        show("out", "_INSERTED", "_UPDATED"),
    )
    assert db.run().lines == ["301 2"]
    assert db.sql("select name, hits from t where hits order by 1") == [("Ana", 1), ("Ion", 3)]
    assert db.rows("child") == [(7,)]


@on("mysql")
def test_a_large_upsert_inserts_in_the_rows_order_and_rejects_only_the_bad_row(db):
    db.sql(
        "create table t (n int auto_increment primary key, id int unique, name varchar(9) check (name <> 'bad'))",
        "insert into t (id, name) values (1000, 'old'), (500, 'old')",
    )
    rows = [(id, "bad" if id == 7 else "new") for id in range(1500, 0, -1)]
    db.job(
        db.source("a", PAIRS, rows[:1200]),
        "- tDBOutput: {id: out, connection: db, table: t, action: upsert, key: id}",
        show("out", "_INSERTED", "_UPDATED"),
        db.source("b", PAIRS, rows[900:]),
        "- tDBOutput: {id: rest, connection: db, table: t, action: upsert, key: id}",
        "- tPython: {from: rest.reject, code: print(row.id)}",
        show("rest", "_INSERTED", "_UPDATED"),
    )
    assert db.run().lines == ["1198 2", "7", "299 300"]
    inserted = [row for row in rows if row[0] not in (1000, 500, 7)]
    assert db.sql("select id, name from t order by n") == [(1000, "new"), (500, "new"), *inserted]


@on("mysql")
def test_a_table_without_transactions_is_reloaded_whole_or_not_at_all(db):
    db.sql("create table t (id int primary key, name text) engine MyISAM", "insert into t values (1, 'old')")
    db.job(
        db.source("a", PAIRS, [*FILLER, FILLER[0]]),
        "- tDBOutput: {connection: db, table: t, table_action: truncate}",
        db.source("b", PAIRS, [(2, "more")]),
        "- tDBOutput: {connection: db, table: t, atomic: false}",
        db.source("c", PAIRS, [(3, "refused")]),
        "- tDBOutput: {connection: db, table: t}",
    )
    assert "Duplicate entry" in db.fails()
    assert (db.rows("t"), db.tables()) == ([(1, "old")], ["t"])
    db.give("a", FILLER)
    assert "has no transactions" in db.fails()
    assert db.rows("t") == [(2, "more"), *FILLER]
    assert "MyISAM" in db.sql("show create table t")[0][1]


@on("mysql")
def test_restarting_ids_keeps_a_table_without_transactions_safe(db):
    db.sql("create table t (id int auto_increment primary key, name char(3)) engine MyISAM")
    db.sql("insert into t (name) values ('old')")
    db.job(
        db.source("a", {"name": "string"}, [("too long",)]),
        "- tDBOutput: {connection: db, table: t, table_action: truncate, restart_ids: true}",
    )
    db.fails()
    assert db.rows("t") == [(1, "old")]
    db.give("a", [("new",)])
    db.run()
    assert db.rows("t") == [(1, "new")]


@on("mysql")
def test_no_statement_commits_pending_rows_or_reads_a_local_file(db):
    db.sql("create table t (id int)")
    db.job(
        """
        - tDBRow: {connection: db, query: insert into t values (1)}
        - tDBRow: {connection: db, query: "${raw(context.sql)}", if: context.sql}
        - tDBRow: {connection: db, query: create table allowed (id int), implicit_commit: true}
        """,
        connection="auto_commit: false",
        variables="sql: string",
    )
    file = db.project.file("numbers", "5\n")
    assert "would commit the uncommitted changes" in db.fails(sql="create table if not exists t (id int)")
    assert "LOAD DATA LOCAL is not allowed" in db.fails(sql=f"load data local infile '{file}' into table t")
    assert "auto_commit: true" in db.fails(sql="set autocommit = 1")
    assert "always uses utf8mb4" in db.fails(sql="set names latin1")
    assert db.rows("t") == []
    db.run()
    assert db.rows("t") == [(1,)]


def test_a_slow_reader_gets_every_row_and_zero_dates_are_bad_rows(lax):
    lax.sql("create table t (day date, bits bit(3), at time)", "insert into t values ('0000-00-00', 5, '-30:00:01')")
    read = "query: 'select t.*, @@net_write_timeout from t', schema: {a: date, b: integer, c: string, d: long}"
    lax.job(
        f"- tDBInput: {{url: '{lax.database.url}&zeroDateTimeBehavior=convertToNull'{lax.login}, {read}}}",
        "- tLogRow:",
        f"- tDBInput: {{connection: db, {read}}}",
        "- tLogRow:",
    )
    result = lax.run(code=1)
    assert result.lines == ["|5|-30:00:01|86400"]
    assert "0000-00-00" in result.stderr


@on("mysql")
def test_a_table_that_cannot_be_replaced_leaves_the_flows_other_tables_as_they_were(db):
    db.sql("create table replaced as select 9 as id", "create table other (id int)")
    db.job(
        "- tFixedFlowInput: {values: {id: 1}}",
        "- tDBOutput: {connection: db, table: replaced, table_action: drop_and_create}",
        "- tDBOutput: {connection: db, table: other}",
        connection="auto_commit: true, lock_timeout: 1",
    )
    with pymysql.connect(unix_socket=db.server.unixsocket, user="root", ssl_disabled=True) as reader:
        reader.cursor().execute(f"select * from {db.database.database}.replaced")
        assert "cannot put the new replaced in place" in db.fails()
        reader.rollback()
    assert (db.rows("replaced"), db.rows("other"), db.tables()) == ([(9,)], [], ["other", "replaced"])
    db.run()
    assert db.rows("replaced") == db.rows("other") == [(1,)]


@on("mysql")
def test_the_second_link_has_the_settings_of_the_first(db):
    other = db.server.new_database()
    other.query("create table loaded (at timestamp) engine=MyISAM")
    other.query("create table pending (id int)")
    db.job(
        f"- tDBRow: {{connection: db, query: use {other.database}}}",
        "- tDBRow: {connection: db, query: insert into pending values (1)}",
        "- tCreateTable: {connection: db, table: made, schema: {id: integer}}",
        "- tDBRow: {connection: db, query: set time_zone = '+05:00'}",
        "- tFixedFlowInput: {values: {at: datetime.fromisoformat('1970-01-02T05')}}",
        "- tDBOutput: {connection: db, table: loaded, table_action: clear}",
        "- tDBCommit: db",
        connection="auto_commit: false",
    )
    db.run()
    assert (db.tables(), other.query("show tables")) == ([], [("loaded",), ("made",), ("pending",)])
    assert other.query("select unix_timestamp(at) from loaded") == [(86400,)]


@on("mysql")
def test_a_view_does_not_hide_a_table_without_transactions_and_a_failed_rollback_is_logged(db):
    db.sql("create table t (id int) engine=MyISAM", "insert into t values (9)", "create view v as select * from t")
    db.job(
        "- tDBRow: {if: context.by_sql, connection: db, query: insert into t values (10)}",
        "- tFixedFlowInput: {values: {id: 1}}",
        "- tDBOutput: {connection: db, table: v, table_action: clear}",
        "- tDBCommit: db",
        connection="auto_commit: false",
        variables="by_sql: boolean",
    )
    error = db.fails(by_sql=False)
    assert ("the engine of v has no transactions" in error, "rolled back" in error) == (True, False)
    assert db.rows("t") == [(9,)]
    assert "could not be rolled back" in db.fails(by_sql=True)
    db.sql("alter table t engine=InnoDB")
    db.run(by_sql=False)
    assert db.rows("t") == [(1,)]


@on("mysql")
def test_tables_are_made_and_replaced_while_other_rows_wait_for_their_commit(db):
    db.sql("create table t (id int)", "create table old as select 9 as id")
    db.job(
        "- tDBRow: {connection: db, query: insert into t values (1); create temporary table scratch (id int)}",
        "- tFixedFlowInput: {values: {id: 2}}",
        "- tDBOutput: {connection: db, table: new, table_action: create_if_missing}",
        "- tDBOutput: {connection: db, table: old, table_action: drop_and_create}",
        "- tDBOutput: {connection: db, table: scratch, table_action: create_if_missing}",
        "- tDBCommit: db",
        connection="auto_commit: false, lock_timeout: 5",
    )
    db.run()
    assert {table: db.rows(table) for table in db.tables()} == {"t": [(1,)], "new": [(2,)], "old": [(2,)]}


@pytest.mark.full
def test_all_of_this_holds_on_mysql_8():
    root = Path(__file__).parents[2]
    mysqld = os.environ.get("JOBGEN_TEST_MYSQLD") or str(root / ".tools/mysql/bin/mysqld")
    command = [sys.executable, "-m", "pytest", "-q", "tests/db", "-k", "mysql"]
    done = subprocess.run(command, cwd=root, env=os.environ | {"JOBGEN_TEST_MYSQLD": mysqld}, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
