"""USD's variable expressions, which can stand for asset paths. Evaluating one opens no file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.import_context import ImportContext

_MAX_VARIABLE_LENGTH = 65_536


def is_expression(written: str) -> bool:
    return bool(require_extra("pxr.Sdf").VariableExpression.IsExpression(written))


def evaluate_path(written: str, variables: Mapping[str, Any]) -> str:
    """Evaluate an asset path if it is a variable expression. An expression with an error gives ""."""
    if not is_expression(written):
        return written
    value = require_extra("pxr.Sdf").VariableExpression(written).Evaluate(variables).value
    return value if isinstance(value, str) else ""


def check_variable_lengths(variables: Mapping[str, Any], context: ImportContext) -> None:
    """Raise if a variable would expand past the limit. Variables that repeat each other grow exponentially."""
    lengths: dict[str, int] = {}

    def length_of(name: str) -> int:
        if name not in lengths:
            lengths[name] = 0  # USD reports a cycle itself
            text = str(variables.get(name, ""))
            used = re.findall(r"\$\{(\w+)}", text) if is_expression(text) else []
            lengths[name] = len(text) + sum(map(length_of, used))
        return lengths[name]

    for name in variables:
        if length_of(name) > _MAX_VARIABLE_LENGTH:
            message = (
                f'the expression variable "{name}" expands to more than {_MAX_VARIABLE_LENGTH:,} characters'
            )
            raise context.error(message, code="limit-exceeded")
