"""tDBSCD's type 3."""

SCHEMA = {"code": "string(5) key", "city": "string(9)", "boss": "string(9)", "size": "integer"}
LOAD = "connection: db, table_action: create_if_missing"


def test_a_change_keeps_the_value_before_it(db):
    versions = "type2: [city], type0: [size], type3: {boss: old_boss}, version_column: version, active_column: active"
    db.job(
        db.source("a", SCHEMA),
        f"""
        - tDBSCD: {{{LOAD}, table: plain, type1: [city], type3: {{boss: old_boss, size: old_size}}}}
        - tDBSCD: {{{LOAD}, table: numbered, surrogate_key: sk, {versions}}}
        - tDBSCD: {{{LOAD}, table: flagged, {versions}}}
        """,
    )
    db.give("a", [("A", "Cluj", "Ana", 1), ("B", "Arad", None, 1), ("B", "Arad", "Ion", 2)])
    db.run()
    db.give("a", [("A", "Deva", "Eva", 1), ("A", "Deva", "Dan", 1), ("B", "Iași", "Ion", 3)])
    db.run()
    plain = db.sql("select boss, old_boss, size, old_size from plain order by code")
    assert plain == [("Dan", "Eva", 1, None), ("Ion", None, 3, 2)]
    history = [("Cluj", "Ana", None), ("Deva", "Dan", "Eva"), ("Arad", "Ion", None), ("Iași", "Ion", None)]
    for table in ("numbered", "flagged"):
        assert db.sql(f"select city, boss, old_boss from {table} order by code, version") == history


def test_the_other_column_cannot_be_one_of_the_input(project):
    rows = "- tFixedFlowInput: {values: {id: 1, a: 2, b: 3}}\n"
    project.steps(rows + "- tDBSCD: {url: 'jdbc:sqlite:x', table: t, key: id, type1: [b], type3: {a: b}}")
    assert "b is in the input or has another role" in str(project.faults())
