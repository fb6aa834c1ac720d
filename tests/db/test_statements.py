"""tDBInput, tDBRow and tDBSP."""

from tests.db.bench import SERVERS, on, show


def test_values_are_bound_and_columns_matched(db):
    db.sql("create table t (id int, name varchar(30))", "insert into t values (1, ' a '), (2, 'it''s'), (3, '12')")
    queries = [
        ("select name, id from t where name = ${context.text}", ""),
        ("select id, name from t where name like '%${context.text[2:]}' -- or ${1}", ""),
        ("select id, name from t where id in (${[1, 3]}) and id not in (${[3]})", "trim: true"),
        ("select id, name from t where id = 2-${-1}", ""),
        ('select id, name from t where name = ${chr(92) + "\' or 1=1 -- "}', ""),
        ("select count(*), max(name) from ${ident('t')} ${raw('where id = 2')}", ""),
        ("select id as name from t where id = 1", "match_columns: position"),
    ]
    steps = [
        f"""
        - tDBInput:
            connection: db
            schema: {{id: integer, name: string}}
            query: |
              {query}
            {option}
        - tLogRow:"""
        for query, option in queries
    ]
    db.job(
        *steps,
        """
        - tDBInput: {id: numbers, ADDRESS, query: "select id, name from t", schema: {id: long, name: integer}}
        - tLogRow:
        - tPython: {from: numbers.reject, code: 'print(row.id, "is bad")'}
        - tDBInput: {connection: db, query: "select id as name, 1, 2 from t", schema: {id: long, name: long}}
        - tLogRow:
        """,
        variables='text: {type: string, default: "it\'s"}',
    )
    result = db.run(code=1)
    assert result.lines == ["2|it's", "2|it's", "1|a", "3|12", "1|it's", "1|", "1 is bad", "2 is bad", "3|12"]
    assert "Name them alike, or set match_columns: position" in result.stderr


def test_a_query_rejects_each_bad_row_at_its_turn(db):
    rows = [(id, "n/a" if id % 7 == 0 else str(id)) for id in range(3000)]
    db.sql("create table t (id int, amount text)", f"insert into t values {str(rows)[1:-1]}")
    db.job("""
        - tDBInput: {id: all, ADDRESS, query: select * from t order by id, schema: {id: integer, amount: integer}}
        - tLogRow:
        - tLogRow: {from: all.reject}
    """)
    fault = "||column amount: 'n/a' is not a number; if it means no value, use NULLIF in the query"
    assert db.run().lines == [f"{id}|{fault if amount == 'n/a' else amount}" for id, amount in rows]


def test_statements_while_a_result_streams_lose_no_row(db):
    db.sql("create table t (id int, name text)", "create table seen (id int primary key)")
    db.job(
        db.source("a", {"id": "integer", "name": "string"}, [(id, "x" * 200) for id in range(20_000)]),
        """
        - tDBOutput: {connection: db, table: t}
        - tDBInput: {id: all, connection: db, query: select * from t, schema: {id: integer, name: string}}
        - tFilterRow: {id: some, condition: row.id % 1000 == 0}
        - tDBRow:
            id: mark
            from: some
            connection: db
            query: |
              insert into seen values (${row.id + 1});
              insert into seen values (${min(row.id, 17_000) // (row.id != 19_000)})
        - tPython: {from: mark.reject, code: 'print(row.id, (row.errorCode or "")[:2])'}
        - tDBCommit: db
        """,
        show("all", ""),
        show("mark", "", "_INSERTED", "_REJECTED", "_COMMITTED"),
        connection="auto_commit: false",
    )
    assert db.run().lines == ["18000 23", "19000 ", "20000", "18 36 2 18"]
    assert db.rows("seen") == [(id + more,) for id in range(0, 18_000, 1000) for more in (0, 1)]


def test_commit_rollback_and_close(db):
    db.sql("create table t (id int)")
    insert = "- tDBRow: {{connection: db, query: insert into t values ({})}}".format
    db.job(
        insert(1),
        "- tDBRollback: db",
        insert(2),
        "- tDBCommit: db",
        insert(3),
        "- tDBClose: {connection: db, if: context.end == 'close'}",
        "- tDBCommit: {connection: db, close: true, if: context.end == 'commit'}",
        "- tDBRow: {connection: db, query: select id from nowhere, if: context.end != 'none'}",
        connection="auto_commit: false",
        variables="end: string",
    )
    for end in ("close", "none"):
        assert "db was closed with uncommitted changes" in db.fails(end=end)
    assert "nowhere" in db.fails(end="error")
    assert "the connection db is closed" in db.fails(end="commit")
    assert db.rows("t") == [(2,)] * 4 + [(3,)]


ROUTINES = {
    "mysql": [
        "create procedure sell(amount decimal(8,2), inout note varchar(20), out total decimal(9,2), out day date) "
        "begin insert into sales values (amount); "
        "if amount < 0 then signal sqlstate '45000' set message_text = 'not a sale'; end if; "
        "select sum(price), concat(note, 'ș'), '2024-02-29' into total, note, day from sales; end",
        "create function twice(n int) returns int deterministic return 2 * n",
        "create procedure forget() delete from sales where price < 2",
    ],
    "postgresql": [
        "create procedure sell(amount numeric, inout note text, out total numeric, out day date) language plpgsql "
        "as $$ begin insert into sales values (amount); if amount < 0 then raise 'not a sale'; end if; "
        "select sum(price), note || 'ș', '2024-02-29' into total, note, day from sales; end $$",
        "create function twice(n int) returns int language sql as $f$ select 2 * n; $f$",
        "create procedure forget() language sql begin atomic delete from sales where price < 2; end",
    ],
}


@on(*SERVERS)
def test_procedures_and_functions(db):
    db.sql("create table sales (price decimal(8,2))")
    db.job(
        f"""
        - tDBRow:
            connection: db
            query: |
              {"; ".join(ROUTINES[db.dialect])}
        - tFixedFlowInput:
            id: a
            schema: {{price: 'decimal(8,2)', note: string}}
            rows: [[1.50, "a"], [-1, "b"], [2.25, "c"]]
        - tDBSP:
            id: sell
            from: a
            connection: db
            procedure: sell
            arguments:
              - row.price
              - {{in: row.note, out: note}}
              - out: total decimal(9,2)
              - out: day date
        - tLogRow:
        - tPython: {{from: sell.reject, code: 'print(row.note, "not a sale" in row.errorMessage)'}}
        - tDBSP: {{id: twice, connection: db, function: twice, arguments: [21], returns: result integer}}
        - tPython: print(globalMap["twice_result"])
        - tDBSP: {{ADDRESS, procedure: forget}}
        - tDBSP: {{ADDRESS, procedure: absent}}
        """
    )
    result = db.run(code=1)
    assert result.lines == ["1.50|aș|1.50|2024-02-29", "b True", "2.25|cș|3.75|2024-02-29", "42"]
    assert "absent" in result.stderr
    assert db.rows("sales") == [(2.25,)]


@on(*SERVERS)
def test_a_function_that_writes_is_neither_committed_unasked_nor_lost(db):
    bodies = {
        "mysql": "deterministic begin insert into t values (1); return 1; end",
        "postgresql": "as 'insert into t values (1) returning id' language sql",
    }
    db.sql("create table t (id int)", f"create function put() returns int {bodies[db.dialect]}")
    db.job(
        "- tDBInput: {connection: db, query: '${raw(context.query)}', schema: {id: integer}}",
        "- tLogRow:",
        "- tDBSP: {connection: db, function: put, if: context.call}",
        connection="auto_commit: false",
        variables="query: {type: string, default: select 1}\ncall: boolean",
    )
    assert db.run().lines == ["1"]
    assert "closed with uncommitted changes" in db.fails(query="select put()")
    assert "closed with uncommitted changes" in db.fails(call=True)
    assert db.rows("t") == []


@on("mysql")
def test_the_rows_of_a_procedure_are_read(db):
    db.sql("create procedure listing(n int) begin select n as id; select 'another result'; end")
    read = "- tDBInput: {connection: db, query: 'call listing(${4})', schema: {id: integer}}\n- tLogRow:"
    db.job(read, read, connection="auto_commit: false")
    result = db.run()
    assert result.lines == ["4", "4"]
    assert "only the first was read" in result.stderr


def test_an_implicit_load_reads_a_table(db):
    db.sql("create table settings (k text, v text)", "insert into settings values ('size', '3'), ('key', 'pw-Zq-1')")
    read = f"tDBInput: {{{db.address}, query: select * from settings, schema: {{k: string, v: string(7)}}}}"
    db.project.steps(
        "- tPython: print(context.size + 1, len(context.key))",
        variables="size: integer required\nkey: password",
        more=f"load_context:\n  - {read}\n  - tContextLoad:",
    )
    assert db.run().lines == ["4 7"]
    db.sql("update settings set v = 'pw-Zq-too-long' where k = 'key'")
    error = db.fails("--log4jLevel=debug")
    assert ("too many for string(7)" in error, "Zq" in error) == (True, False)
