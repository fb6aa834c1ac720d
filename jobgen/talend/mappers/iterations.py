"""The components that iterate."""

import re

from jobgen.talend.mappers.registry import mapper
from jobgen.talend.mappers.rows import cells, values_for
from jobgen.talend.steps import Settings, Step
from jobgen.talend.translation import Translation, given
from jobgen.talend.yaml_text import Python

ASSIGNED_VARIABLE = re.compile(r"\bcontext\.(\w+)\s*(?:[-+*/]?=(?!=)|\+\+|--)")


@mapper("tFlowToIterate", irrelevant="MAP", needs_rows=True)
def flow_to_iterate(step: Translation) -> None:
    prefix, keys = step.links[0].label, {}
    if not step.on("DEFAULT_MAP", True):
        keys = {step.constant(row["KEY"], "KEY"): row["VALUE"] for row in step.table("MAP")}
    # The passes start when the flow has ended, so what it sets for each row must travel with that row.
    state = {f"state{number}": place for number, place in enumerate(_set_for_each_row(step), 1)}
    if state:
        step.helper("tMap", "state", {"keep": "all", "columns": {name: Python(place) for name, place in state.items()}})
        keys |= {f"{prefix}.{name}": name for name in state if keys}
    settings: Settings = {"keys": keys} if keys else {"prefix": prefix}
    written = step.write("tFlowToIterate", settings)
    if state:
        code = "\n".join(f'{place} = globalMap["{prefix}.{name}"]' for name, place in state.items())
        written.each.append(Step("tPython", f"{step.node.id}_restore", {"code": Python(code)}))


def _set_for_each_row(step: Translation) -> list[str]:
    """In Python, the variables and the entries of globalMap that the flow assigns."""
    places = []
    for node in step.job.design.flow_of(step.node):
        if node.component == "tJava":
            continue
        source = "\n".join(node.texts())
        keys = re.findall(r"globalMap\s*\.put\(\s*([^,]*),", source) + [
            row["KEY"] for row in node.parameters.tables.get("VARIABLES", [])
        ]
        places += [
            f"context.{name}" for name in ASSIGNED_VARIABLE.findall(source) if name in step.job.contexts.variables
        ]
        places += [f"globalMap[{step.constant(key, 'key of globalMap above an iteration')!r}]" for key in keys]
    return list(dict.fromkeys(places))


@mapper("tIterateToFlow")
def iterate_to_flow(step: Translation) -> None:
    step.write(
        "tIterateToFlow",
        {"values": values_for(step, cells(step, "MAPPING", "VALUE"), declared=True)},
        step.node.columns,
    )


@mapper("tForeach")
def foreach(step: Translation) -> None:
    step.write("tForeach", {"values": [step.value(row.get("VALUE", "")) for row in step.table("VALUES")]})


@mapper("tLoop", irrelevant="FORLOOP FROM TO STEP INCREASE DECLARATION CONDITION ITERATION")
def loop(step: Translation) -> None:
    if not step.on("WHILELOOP"):
        by = step.text("STEP", "1")
        if by.startswith("-") == step.on("INCREASE", True):
            raise step.unsupported("INCREASE", "STEP")
        step.write("tLoop", given(first=step.number("FROM", "1"), last=step.text("TO"), step=by != "1" and by))
        return
    declared = re.fullmatch(r"int\s+(\w+)\s*=\s*(\d+);?", step.parameters.get("DECLARATION"))
    if not declared or step.parameters.get("ITERATION").rstrip(";") != f"{declared[1]}++":
        raise step.unsupported("WHILELOOP", "DECLARATION", "CONDITION", "ITERATION")
    counter = f'((Integer) globalMap.get("{step.node.id}_CURRENT_VALUE"))'
    condition = re.sub(
        rf'"(?:[^"\\]|\\.)*"|(?<![\w.])({declared[1]})\b',
        lambda found: counter if found[1] else found[0],
        step.parameters.get("CONDITION"),
    )
    step.write("tLoop", {"first": declared[2], "while": step.condition(condition)})


@mapper("tInfiniteLoop")
def infinite_loop(step: Translation) -> None:
    """Talend waits after each pass."""
    seconds = step.expression(f"({step.parameters.get('WAIT_MS')}) / 1000.0")
    has_passed = Python(f'globalMap["{step.node.id}_CURRENT_ITERATION"] > 1')
    wait = Step("tSleep", f"{step.node.id}_wait", {"seconds": f"${{{seconds}}}"}, condition=has_passed)
    step.write("tLoop", {"while": Python("True")}).each.append(wait)
