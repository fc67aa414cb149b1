"""Read a cell's code without running it."""

import ast
import re
import warnings

from IPython.core.inputtransformer2 import TransformerManager


def parse(source: str) -> ast.Module:
    """A cell that is not Python has no statements."""
    try:
        with warnings.catch_warnings(action="ignore"):
            python = TransformerManager().transform_cell(re.sub(r"^%%.*", "", source))
            return ast.parse(python)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def defined_functions(source: str) -> list[str]:
    """By the text alone, so that an answer with a syntax error is still found."""
    return re.findall(r"^def +(\w+) *\(", source, re.MULTILINE)


def is_stub(source: str, function: str) -> bool:
    """Whether the function does nothing but raise, as it was handed out."""
    for node in parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name == function:
            body = node.body[bool(ast.get_docstring(node)) :]
            return bool(body) and isinstance(body[0], ast.Raise)
    return False


def calls(statement: ast.stmt, *names: str) -> bool:
    """Whether the statement is nothing but a call of one of these."""
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and ast.unparse(call.func) in names
