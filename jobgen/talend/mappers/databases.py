"""The components of MySQL, PostgreSQL and SQLite."""

import re

from jobgen.talend.columns import Columns, names
from jobgen.talend.design import Table
from jobgen.talend.java import Gap
from jobgen.talend.mappers.database_access import (
    ADDRESS,
    CREATING,
    address_of,
    connection_of,
    date_storage,
    driver_of,
    table_of,
    target_of,
)
from jobgen.talend.mappers.readers import finish_reading
from jobgen.talend.mappers.registry import generic_name, mapper
from jobgen.talend.mappers.stored_dates import convert_dates
from jobgen.talend.mappers.table_sql import column_sql
from jobgen.talend.mappers.writers import passing_rows_on
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given, member
from jobgen.talend.yaml_text import Block

_ACTIONS = {"INSERT": None, "UPDATE": "update", "INSERT_OR_UPDATE": "upsert", "UPDATE_OR_INSERT": "upsert"} | {
    "DELETE": "delete",
    "REPLACE": "replace",
    "INSERT_IGNORE": "insert_ignore",
    "INSERT_ON_DUPLICATE_KEY_UPDATE": "on_duplicate_update",
}


@mapper("tDBConnection", irrelevant=f"{ADDRESS} SHARED_CONNECTION_NAME")
def connection(step: Translation) -> None:
    shared = step.on("USE_SHARED_CONNECTION") and step.text("SHARED_CONNECTION_NAME")
    step.write(
        "tDBConnection", address_of(step, driver_of(step)) | given(auto_commit=step.on("AUTO_COMMIT"), shared_as=shared)
    )


@mapper("tDBCommit", "tDBRollback", "tDBClose")
def end_work(step: Translation) -> None:
    name = generic_name(step.node.component)
    if not step.job.design.node(step.parameters.get("CONNECTION")):
        step.parameters.read.add("CLOSE")
        step.job.report.note(f"{step.node.id} is left out, as it has no connection and does nothing in Talend.")
        return
    closes = name != "tDBClose" and step.on("CLOSE", True)
    if step.rows and (name != "tDBCommit" or step.takers):
        raise Gap(f"link: rows into {name}", step.links[0].label)
    step.rows = None  # once, after the flow, in place of after each row
    step.write(name, given(connection=connection_of(step).id, close=closes))


@mapper("tDBInput", irrelevant=f"{ADDRESS} TABLE QUERYSTORE USE_CURSOR CURSOR_SIZE ENABLE_STREAM")
def input_(step: Translation) -> None:
    columns, query = step.node.columns, step.sql(step.parameters.get("QUERY"), driver_of(step))
    if not columns and not step.takers:
        step.write("tDBRow", target_of(step) | {"query": query})
        return
    storage = date_storage(step, columns)
    stored = storage.columns(columns, storage.read_type) if storage else columns
    trimmed = [name for name in step.parameters.ticked("TRIM_COLUMN", "TRIM") if name in names(columns)]
    settings = target_of(step) | {"query": query, "match_columns": "position"}
    if {column.type for column in stored} & {"integer", "long", "boolean", "datetime"}:
        settings["exact"] = False
    step.write(
        "tDBInput", settings | given(trim=step.on("TRIM_ALL_COLUMN") or trimmed, schema=step.schema(stored)), stored
    )
    if storage:
        convert_dates(step, columns, columns, storage.reading)
    finish_reading(step, defaults=False)


def procedure_target(step: Translation) -> Settings:
    if driver_of(step) != "mysql":
        raise Gap("component: tDBSP", step.node.component)
    step.parameters.read.update(ADDRESS.split())
    return target_of(step)


ROW_TUNING = f"{ADDRESS} TABLE QUERYSTORE RECORD_SET_COLUMN COMMIT_EVERY SET_PREPAREDSTATEMENT_PARAMETERS DIE_ON_ERROR"


def prepared_query(step: Translation) -> Settings:
    """A tDBRow's database and SQL."""
    listed = step.table("SET_PREPAREDSTATEMENT_PARAMETERS") if step.on("USE_PREPAREDSTATEMENT") else []
    values = {each["PARAMETER_INDEX"]: each["PARAMETER_VALUE"] for each in listed}
    if set(values) != set(indexes := [str(number + 1) for number in range(len(values))]):
        raise step.unsupported("SET_PREPAREDSTATEMENT_PARAMETERS")
    query = step.sql(step.parameters.get("QUERY"), driver_of(step), [values[index] for index in indexes])
    return target_of(step) | {"query": query}


@mapper("tDBRow", irrelevant=ROW_TUNING)
def row(step: Translation) -> None:
    settings = prepared_query(step)
    query = str(settings["query"])
    if "connection" in settings and driver_of(step) == "mysql":
        defines = re.search(r"(?im)(^|;)\s*(create|alter|drop|truncate|rename|lock|grant|optimize|analyze)\b", query)
        settings |= given(implicit_commit=bool(defines))
    step.write("tDBRow", settings)
    if step.rows:
        step.bad_rows()


@mapper(
    "tDBOutput",
    irrelevant=f"{ADDRESS} COMMIT_EVERY FIELD_OPTIONS ENABLE_DEBUG_MODE USE_BATCH USE_BATCH_SIZE BATCH_SIZE "
    "EXTENDINSERT NB_ROWS_PER_INSERT HINT_OPTIONS SPATIAL_INDEX GEOMETRY_COLUMNS ALTERNATE_SCHEMA DUPLICATED_KEYS "
    "SUPPORT_NULL_WHERE SAVE_POINT",
    needs_rows=True,
)
def output(step: Translation) -> None:
    columns = step.node.columns
    step.check_types(tuple(column for column in columns if column.type != "datetime"))
    table_action = step.choice(
        "TABLE_ACTION", CREATING | {"NONE": None, "CLEAR": "clear", "TRUNCATE": "truncate"}, "NONE"
    )
    action = step.choice("DATA_ACTION", _ACTIONS, "INSERT")
    creates, by_key = table_action in CREATING.values(), action in ("update", "upsert", "delete")
    if action == "on_duplicate_update" and step.table("DUPLICATED_KEYS"):
        raise step.unsupported("DUPLICATED_KEYS")
    keys = primary = [column.name for column in columns if column.key]
    updated: list[str] = []
    if step.on("USE_FIELD_OPTIONS"):
        columns, keys, updated = _field_options(step, action)
        if creates and (columns != step.node.columns or (by_key and keys != primary)):
            raise step.unsupported("FIELD_OPTIONS")
    stored = {column.name: column.stored_name for column in columns}
    primary = [name for name in primary if name in stored]
    settings = target_of(step) | given(
        table=table_of(step),
        table_action=table_action,
        action=action,
        key=[
            stored[name] for name in (keys if by_key else primary if creates or action == "on_duplicate_update" else ())
        ],
        update_columns=[stored[name] for name in updated],
        skip_unmatched=action == "update",
        match_null_keys=by_key and step.on("SUPPORT_NULL_WHERE"),
    )
    settings |= {"exact": False} | given(column_sql=creates and column_sql(columns, driver_of(step)))
    settings |= given(restart_ids=table_action == "truncate" and driver_of(step) == "mysql")
    with passing_rows_on(step):
        if storage := date_storage(step, columns):
            convert_dates(step, columns, storage.columns(columns, storage.written_type), storage.writing)
        if not _additional_columns(step):
            step.arrange(columns, {name: other for name, other in stored.items() if other != name})
            step.write("tDBOutput", settings)
        elif table_action or "${" in table_of(step) or (action and not _is_plain_update(step, action, keys)):
            raise step.unsupported("ADD_COLS")
        else:
            step.write("tDBRow", target_of(step) | {"query": _statement_with_sql(step, columns, keys * bool(action))})
        step.bad_rows()


def _additional_columns(step: Translation) -> Table:
    """Talend passes over one whose place is given by a column that the schema lacks."""
    return [row for row in step.table("ADD_COLS") if row.get("REFCOL") in names(step.node.columns)]


def _is_plain_update(step: Translation, action: str, keys: list[str]) -> bool:
    replaced = {row["REFCOL"] for row in _additional_columns(step) if row.get("POS") == "REPLACE"}
    has_options = step.on("USE_FIELD_OPTIONS") or step.on("SUPPORT_NULL_WHERE")
    return action == "update" and bool(keys) and not has_options and replaced.isdisjoint(keys)


def _statement_with_sql(step: Translation, columns: Columns, keys: list[str]) -> Block:
    """For "additional columns", whose values are SQL. With `keys` it is an update."""
    values = {column.name: (column.stored_name, f"${{{member('row', column.name)}}}") for column in columns}
    for row in _additional_columns(step):
        name, sql, replaced = (
            step.constant(row["NAME"], "NAME"),
            step.constant(row["SQL"], "SQL"),
            row.get("REFCOL", ""),
        )
        if row.get("POS") == "REPLACE":
            values[replaced] = name, sql.replace("?", values[replaced][1])
        else:
            values[f"{name} added"] = name, sql
    quote = "`" if driver_of(step) == "mysql" else '"'
    table = ".".join(f"{quote}{part}{quote}" for part in table_of(step).split("."))
    if keys:
        pairs = {key: f"{quote}{name}{quote} = {sql}" for key, (name, sql) in values.items()}
        changes = ", ".join(pair for key, pair in pairs.items() if key not in keys)
        return Block(f"update {table}\nset {changes}\nwhere {' and '.join(pairs[key] for key in keys)}")
    listed = ", ".join(f"{quote}{name}{quote}" for name, _ in values.values())
    return Block(f"insert into {table} ({listed})\nvalues ({', '.join(sql for _, sql in values.values())})")


def _field_options(step: Translation, action: str | None) -> tuple[Columns, list[str], list[str]]:
    """The columns that are written, the key, and those that an update sets."""
    boxes = ("DELETE_KEY" if action == "delete" else "UPDATE_KEY", "UPDATABLE", "INSERTABLE")
    keys, updatable, insertable = (step.parameters.ticked("FIELD_OPTIONS", box) for box in boxes)
    used = keys if action == "delete" else [*keys, *updatable] if action == "update" else insertable
    updated = updatable if action in ("update", "upsert", "on_duplicate_update") else None
    if updated == [] or {*(updated or ()), *(keys if action == "upsert" else ())} - set(used):
        raise step.unsupported("FIELD_OPTIONS")
    columns = tuple(column for column in step.node.columns if column.name in used)
    return columns, keys, updated or []


@mapper("tCreateTable")
def create_table(step: Translation) -> None:
    kinds = {"MYSQL": ("mysql", "MYSQL"), "POSTGRE": ("postgresql", "POSTGRE"), "POSTGRESQL": ("postgresql", "POSTGRE")}
    if (kind := step.parameters.get("DBTYPE")) not in kinds:
        raise Gap(f"database: {kind.title()}", kind)
    if step.on("TEMPTABLE") or step.on("UNLOGGED"):
        raise step.unsupported("TEMPTABLE", "UNLOGGED")
    driver, parameter = kinds[kind][0], f"CONNECTION_{kinds[kind][1]}"
    actions = {
        "CREATE": "create",
        "CREATE_ONLY": "create",
        "CREATE_IF_NOT_EXIST": None,
        "DROP_IF_EXIST_CREATE": "drop_and_create",
    }
    settings = target_of(step, driver, parameter) | given(
        table=table_of(step, driver, parameter),
        table_action=step.choice("TABLEACTION", actions | {"DROP_CREATE": "drop_and_create"}),
        schema={column.stored_name: column.type + " key" * column.key for column in step.node.columns},
        column_sql=column_sql(step.node.columns, driver),
    )
    step.write("tCreateTable", settings)
    step.parameters.read |= step.parameters.values.keys()  # the rest are those of other databases


@mapper(
    "tDBSCD",
    irrelevant=f"{ADDRESS} SK_DB_SEQUENCE SK_INPUT_FIELD SK_ROUTINE USE_SAVE_MEM_MODE L0_FIELDS L1_FIELDS L2_FIELDS "
    "L3_FIELDS L2_STARTDATE_FIELD L2_STARTDATE_VALUE L2_STARTDATE_INPUT_FIELD L2_ENDDATE_FIELD L2_ENDDATE_VALUE DEBUG "
    "L2_ENDDATE_FIXED_VALUE L2_ENDDATE_TIME_DETAILS USE_L2_ACTIVE L2_ACTIVE_FIELD USE_L2_VERSION L2_VERSION_FIELD "
    "NOICE DIE_ON_ERROR",
    needs_rows=True,
)
def dimension(step: Translation) -> None:
    get = step.parameters.get
    own_sequence = f"{step.text('TABLE')}_{get('SURROGATE_KEY')}_seq"  # which a serial column uses by itself
    if get("SK_CREATION") != "DB_SEQUENCE" or get("SK_DB_SEQUENCE").strip('"') != own_sequence:
        step.choice("SK_CREATION", {"TABLE_MAX": None, "AUTO_INCREMENT": None})
    step.choice("TABLE_ACTION", {"NONE": None}, "NONE")
    if (
        step.takers
        or date_storage(step, step.node.columns)
        or any(each.stored_name != each.name for each in step.node.columns)
    ):
        raise Gap("tDBSCD: an output, stored dates or renamed columns", step.node.id)
    levels = {
        f"type{level}": [row["NAME"] for row in step.table(f"L{level}_FIELDS")]
        for level in "012"
        if step.on(f"USE_L{level}")
    }
    keys = [row["NAME"] for row in step.table("SOURCE_KEYS")]
    settings = target_of(step) | given(table=table_of(step), key=keys, **levels, surrogate_key=get("SURROGATE_KEY"))
    if levels.get("type2"):
        step.choice("L2_STARTDATE_VALUE", {"JOB_START_TIME": None})
        step.choice("L2_ENDDATE_VALUE", {"NULL_VALUE": None})
        settings |= given(
            start_column=get("L2_STARTDATE_FIELD"),
            end_column=get("L2_ENDDATE_FIELD"),
            version_column=step.on("USE_L2_VERSION") and get("L2_VERSION_FIELD"),
            active_column=step.on("USE_L2_ACTIVE") and get("L2_ACTIVE_FIELD"),
        )
    kept = {row["CURRENT_VALUE"]: row["PREV_VALUE"] for row in step.table("L3_FIELDS") if step.on("USE_L3")}
    if len(kept) > 1:  # when one of several changes, Talend may write stale values beside the others
        raise step.unsupported("USE_L3", "L3_FIELDS")
    settings |= given(type3=kept)
    used = {*keys, *kept, *(name for each in levels.values() for name in each)}
    if get("SURROGATE_KEY") in used:
        raise step.unsupported("SURROGATE_KEY")
    step.arrange(tuple(column for column in step.input if column.name in used))
    rounds = any(column.type in ("float", "double", "decimal", "datetime") for column in step.input)
    step.write("tDBSCD", settings | ({"exact": False} if rounds else {}))
