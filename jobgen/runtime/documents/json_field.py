"""The JSON that Talend's tWriteJSONField gives. It builds XML first, and the JSON's shape is guessed from that."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


def talend_json(tree: Mapping[str, Any], *, keep_root: bool = False) -> str:
    """`tree` has one name, the root's. A list stands for a repeated name, and `@class` makes an array."""
    ((name, root),) = tree.items()
    value = _value(root)
    text = json.dumps({name: value} if keep_root else value, ensure_ascii=False, separators=(",", ":"))
    return re.sub("(?<=<)/", r"\\/", text)


def _value(node: Any) -> Any:
    if node is None or node == "":
        return []
    if not isinstance(node, dict):
        return _embedded(node) if isinstance(node, str) else node
    children = [
        (name, each)
        for name, child in node.items()
        if name != "@class"
        for each in (child if isinstance(child, list) else [child])
    ]
    if "@class" in node or len(children) > len(dict(children)) == 1:
        return [_value(child) for _, child in children]
    members: dict[str, Any] = {}
    for name, child in children:
        value = _value(child)
        if name in members:
            value = [*members[name], value] if isinstance(members[name], list) else [members[name], value]
        members[name] = value
    return members


def _embedded(text: str) -> Any:
    """Text that is JSON itself is not quoted."""
    if text == "null" or text[0] + text[-1] in ("[]", "{}"):
        try:
            return json.loads(text)
        except ValueError:
            pass
    return text
