"""The components that iterate over the tables of a MySQL connection, or over the columns of one."""

import json

from jobgen.talend.columns import Column
from jobgen.talend.design import ITERATE, ROWS, TRIGGERS
from jobgen.talend.java import Gap
from jobgen.talend.mappers.database_access import connection_of, driver_of
from jobgen.talend.mappers.registry import generic_name, mapper
from jobgen.talend.steps import Settings, Step
from jobgen.talend.translation import Translation
from jobgen.talend.yaml_text import Statements

_COLUMN_FACTS = (
    "column_name data_type column_default is_nullable column_key character_maximum_length numeric_precision "
    "numeric_scale"
)


def _mysql_connection(step: Translation) -> str:
    if driver_of(step) != "mysql":
        raise Gap(f"component: {generic_name(step.node.component)}", step.node.component)
    return connection_of(step).id


def _of_the_database(step: Translation) -> str:
    """The Java for the test that keeps the connection's own database."""
    return f""" "where table_schema = '" + {connection_of(step).parameters.get("DBNAME")} + "'" """


def _iterate(step: Translation, query: str, keys: dict[str, str], count: str) -> None:
    """`keys` gives the column for each of the step's values in globalMap."""
    columns = tuple(map(Column, keys.values()))
    reading: Settings = {"connection": _mysql_connection(step), "query": step.sql(query, "mysql")}
    step.helper("tDBInput", "query", reading | {"schema": dict.fromkeys(keys.values(), "string")}, columns)
    for name in keys:
        step.publishes(name)
    iteration = step.write("tFlowToIterate", {"keys": {f"{step.node.id}_{name}": keys[name] for name in keys}})
    design, key = step.job.design, f"{step.node.id}_{count}"
    readers = [node for node in design.nodes if any(key in text for text in node.texts())]
    passes = [link.target for link in design.out_of(step.node, ITERATE)]
    if any(node in readers for first in passes for node in design.reached_from(first, ROWS, ITERATE, *TRIGGERS)):
        raise Gap("globalMap: a count during its own flow", f"{key} is still null in Talend")
    if readers:
        code = f'{step.publishes(count)} = globalMap["{step.node.id}_query_NB_LINE"]'
        iteration.on_ok.append(Step("tPython", f"{step.node.id}_count", {"code": Statements(code)}))


@mapper("tDBTableList")
def table_list(step: Translation) -> None:
    parts = [r'"select table_name\nfrom information_schema.tables\n"', _of_the_database(step)]
    parts.append(json.dumps(" and table_type <> 'VIEW'"))
    if (clause := step.parameters.get("WHERE_CLAUSE")) not in ("", '""'):
        if not clause.startswith('"') or clause.startswith('""'):  # it may turn out to be empty
            raise step.unsupported("WHERE_CLAUSE")
        parts += ['" and ("', f"({clause})", '")"']
    _iterate(step, " + ".join([*parts, r'"\norder by table_name"']), {"CURRENT_TABLE": "table_name"}, "NB_TABLE")


@mapper("tDBColumnList")
def column_list(step: Translation) -> None:
    facts = _COLUMN_FACTS.split()
    parts = [
        json.dumps(f"select {', '.join(facts[:5])},\n  {', '.join(facts[5:])}\nfrom information_schema.columns\n"),
        _of_the_database(step),
        rf""" " and table_name = '" + ({step.parameters.get("TABLE_NAME")}) + "'\norder by ordinal_position" """,
    ]
    _iterate(step, " + ".join(parts), {name.upper(): name for name in facts}, "NB_COLUMN")
