"""Split a cell into statements, and find the names in each, without running it."""

import ast
import codeop
import re
import symtable
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

STAR = "*"  # stands for whatever `from module import *` binds

_NOT_PYTHON = SyntaxError, ValueError, RecursionError, MemoryError
_WRAPPING_MAGIC = re.compile(r"^([ \t]*)(?:%%.*|%time +)", re.MULTILINE)
_UNINDENTED = re.compile(r"^(?=[^\s#])", re.MULTILINE)
_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
_MOST_BLOCKS = 200  # joined in search of a statement's end, each with a new parse
_UNUSED = "_no_such_name"
_DEF = re.compile(r"def +(\w+)")


class Statement(NamedTuple):
    place: tuple[int, int]  # its cell's number, and its own within that cell
    source: str
    reads: frozenset[str]  # global names, including those in a function's body
    binds: frozenset[str]
    alters: frozenset[str]  # such as `f`, in `f.cache = {}`
    name: str  # what it defines, if it is a def, a class or an import
    is_import: bool
    in_broken_cell: bool


def parse(source: str) -> ast.Module:
    """Parse Python. Anything else gives a module with no statements."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except _NOT_PYTHON:
        return ast.Module([], [])


def split_cell(source: str, cell: int) -> list[Statement]:
    """Split a cell, so that a syntax error spoils only the statement that has it."""
    return [s._replace(place=(cell, k)) for k, s in enumerate(_statements(source))]


@lru_cache(maxsize=1000)  # most cells are the same in every student's notebook
def _statements(source: str) -> list[Statement]:
    source = textwrap.dedent(_WRAPPING_MAGIC.sub(r"\1", source))
    is_broken = not _as_python(source)
    pieces = _pieces(source) if is_broken else [source]
    texts = (text for piece in pieces for text in _statement_texts(piece))
    return [_describe(text, is_broken) for text in texts]


def calls(statement: Statement, *functions: str) -> bool:
    """Tell whether a statement is nothing but a call of one of these functions."""
    if statement.reads.isdisjoint(functions):
        return False
    match parse(statement.source).body:
        case [ast.Expr(ast.Call(ast.Name(name)))]:
            return name in functions
    return False


def is_stub(statement: Statement) -> bool:
    """Tell whether a function does nothing but raise, as when it was handed out."""
    if "raise" not in statement.source:
        return False
    match parse(statement.source).body:
        case [ast.FunctionDef(body=[ast.Raise()])]:
            return True
        case [ast.FunctionDef(body=[ast.Expr(ast.Constant()), ast.Raise()])]:
            return True
    return False


def needed_for(
    names: Iterable[str], suppliers: Callable[[str], Iterable[Statement]]
) -> tuple[list[Statement], set[str]]:
    """Follow names to the statements that supply them, and on to the names in those.

    Returns the statements in the notebook's order, and every name that was met.
    """
    statements, met = set[Statement](), set(names)
    waiting = list(met)
    while waiting:
        for statement in suppliers(waiting.pop()):
            statements.add(statement)
            new = {*statement.reads, statement.name} - met - {""}
            met |= new
            waiting += new
    return sorted(statements), met


def _as_python(source: str) -> str:
    """Translate IPython's own syntax, or return nothing if the code is broken."""
    if parse(source).body:
        return source
    try:
        with warnings.catch_warnings(action="ignore"):
            python: str = TransformerManager().transform_cell(source)
    except Exception:  # IPython's tokeniser has many ways to fail
        return ""
    return python if parse(python).body else ""


def _is_unfinished(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return codeop.compile_command(source, symbol="exec") is None
    except _NOT_PYTHON:
        return False


def _pieces(source: str) -> Iterator[str]:
    """Cut broken code at unindented lines, unless a statement goes on past them."""
    blocks = [block for block in _UNINDENTED.split(source) if block.strip()]
    while blocks:
        piece, count = blocks[0], 1
        while count < min(len(blocks), _MOST_BLOCKS) and (
            _CLAUSE.match(blocks[count]) or _is_unfinished(piece)
        ):
            piece, count = piece + blocks[count], count + 1
        if _as_python(piece):
            yield piece
            del blocks[:count]
            continue
        broken = blocks.pop(0)
        first_line = broken.partition("\n")[0]
        # A whole line is not to blame for an indented one below it.
        yield first_line if _as_python(first_line) else broken


def _statement_texts(piece: str) -> Iterator[str]:
    python = _as_python(piece)
    if not python:
        yield piece.rstrip()
    lines = python.split("\n")
    for node in parse(python).body:
        if isinstance(node, ast.Import):  # one at a time, since any may be missing
            yield from (ast.unparse(ast.Import([alias])) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield ast.unparse(ast.ImportFrom(node.module, [alias], node.level))
        elif hasattr(node, "body"):  # as it was typed, for the student's feedback
            start = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
            yield "\n".join(lines[start - 1 : node.end_lineno])
        else:  # it may share a line with others
            own = [line.encode() for line in lines[node.lineno - 1 : node.end_lineno]]
            own[-1] = own[-1][: node.end_col_offset]
            yield b"\n".join(own)[node.col_offset :].decode()


def _describe(source: str, in_broken_cell: bool) -> Statement:
    reads, binds = _global_names(source)
    name, is_import, alters = "", False, set()
    match parse(source).body:
        case [ast.FunctionDef() | ast.ClassDef() as definition]:
            name = definition.name
        case [ast.Import([alias]) | ast.ImportFrom(names=[alias])]:
            name, is_import = alias.asname or alias.name.partition(".")[0], True
        case [ast.Assign([ast.Attribute(ast.Name(altered))])]:
            alters.add(altered)
        case [] if broken := _DEF.match(source):
            name = broken[1]
    if name:
        binds.add(name)
    names = frozenset(reads), frozenset(binds), frozenset(alters)
    return Statement((0, 0), source, *names, name, is_import, in_broken_cell)


def _global_names(source: str) -> tuple[set[str], set[str]]:
    """Return the global names that a statement reads, and those that it binds."""
    # The grader never evaluates an annotation, so the names in one are not needed.
    source = f"from __future__ import annotations as {_UNUSED}\n{source}"
    try:
        with warnings.catch_warnings(action="ignore"):
            scopes = [symtable.symtable(source, "<cell>", "exec")]
    except _NOT_PYTHON:
        return set(), set()
    reads, binds = set(), set()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in filter(symtable.Symbol.is_global, scope.get_symbols()):
            if symbol.is_referenced():
                reads.add(symbol.get_name())
            if symbol.is_assigned() or symbol.is_imported():
                binds.add(symbol.get_name())
    return reads, binds - {_UNUSED}
