"""Which database, connection and table a component of MySQL, PostgreSQL or SQLite works on."""

import re
from zoneinfo import available_timezones

from jobgen.talend.columns import Columns
from jobgen.talend.design import Node
from jobgen.talend.java import Gap
from jobgen.talend.mappers.registry import DRIVERS, generic_name, vendor_of
from jobgen.talend.mappers.stored_dates import AS_MILLISECONDS, Storage, in_zone
from jobgen.talend.steps import Settings
from jobgen.talend.translation import Translation, given

ADDRESS = "HOST PORT DBNAME USER PASS PROPERTIES SCHEMA_DB CONNECTION DB_VERSION TYPE ENCODING DATASOURCE_ALIAS"
_PORTS = {"mysql": "3306", "postgresql": "5432"}
# These tune Java's driver, or say what is always done here.
_NEEDLESS = re.compile(
    r"(?i)(noDatetimeStringSync|enabledTLSProtocols|allowPublicKeyRetrieval|autoReconnect|useUnicode|characterEncoding"
    r"|allowMultiQueries|rewriteBatchedStatements|useCursorFetch|serverTimezone|useJDBCCompliantTimezoneShift"
    r"|useLegacyDatetimeCode)=.*|[^=]*"
)
CREATING = {"CREATE": "create", "CREATE_IF_NOT_EXISTS": "create_if_missing"} | dict.fromkeys(
    ("DROP_CREATE", "DROP_IF_EXISTS_AND_CREATE"), "drop_and_create"
)


def driver_of(step: Translation) -> str:
    return DRIVERS[vendor_of(step.node.component) or ""]


def address_of(step: Translation, driver: str, database: str = "DBNAME") -> Settings:
    name = step.text(database)
    if driver == "sqlite":
        return {"driver": driver, "database": name}
    host, port, user = step.text("HOST") or "localhost", step.text("PORT"), step.text("USER")
    options = step.text("PROPERTIES")
    if "${" not in options:
        options = "&".join(each for each in options.split("&") if not _NEEDLESS.fullmatch(each))
    login = given(
        username=user,
        password=step.password("PASS", *[host] * (host not in ("localhost", "127.0.0.1")), name, user, user=user),
    )
    if options or "?" in _possible_text(step, step.parameters.get(database)):
        return {"url": f"jdbc:{driver}://{host}{port and f':{port}'}/{name}{options and f'?{options}'}"} | login
    return given(driver=driver, host=host, port=port != _PORTS[driver] and port, database=name) | login


def _possible_text(step: Translation, source: str) -> str:
    """The Java, and every stored value of the variables in it."""
    variables = filter(None, map(step.job.contexts.variables.get, re.findall(r"context\.(\w+)", source)))
    return " ".join([source, *(text or "" for variable in variables for text in variable.values.values())])


def connection_of(step: Translation, parameter: str = "CONNECTION") -> Node:
    node = step.job.design.node(step.parameters.get(parameter))
    if not node or generic_name(node.component) != "tDBConnection":
        raise Gap("link: a connection that the job lacks", step.parameters.get(parameter))
    return node


def owner_of(step: Translation, parameter: str = "CONNECTION") -> Node:
    """The node that has the connection's settings."""
    return connection_of(step, parameter) if step.on("USE_EXISTING_CONNECTION") else step.node


def target_of(step: Translation, driver: str = "", parameter: str = "CONNECTION") -> Settings:
    owner = owner_of(step, parameter)
    return address_of(step, driver or driver_of(step)) if owner is step.node else {"connection": owner.id}


def date_storage(step: Translation, columns: Columns) -> Storage | None:
    """How Java's driver changes these columns' dates on their way, if it does."""
    parameters = owner_of(step).parameters
    if not any(column.type == "datetime" for column in columns):
        return None
    if driver_of(step) == "sqlite":
        return AS_MILLISECONDS
    options = _possible_text(step, parameters.get("PROPERTIES"))
    zones = set(re.findall(r"serverTimezone=([\w/+%:-]+)", options))
    is_used = parameters.get("DB_VERSION") == "MYSQL_8" or re.search(
        "useLegacyDatetimeCode=false|useTimezone=true", options
    )
    if not zones or not is_used or driver_of(step) != "mysql":
        return None
    if len(zones) > 1 or not zones <= available_timezones():
        raise Gap("database: times in another zone", ", ".join(sorted(zones)))
    step.job.imports.add("from zoneinfo import ZoneInfo")
    return in_zone(zones.pop())


def table_of(step: Translation, driver: str = "", parameter: str = "CONNECTION") -> str:
    owner = owner_of(step, parameter)
    schema = step.template(owner.parameters.get("SCHEMA_DB")) if (driver or driver_of(step)) == "postgresql" else ""
    if not (table := step.text("TABLE")):
        raise Gap("setting: no table is named", "TABLE")
    return f"{schema}.{table}" if schema else table
