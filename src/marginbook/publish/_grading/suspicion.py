"""Flag code that may pass a check without doing the task. The instructor decides."""

import ast
import re
from collections.abc import Iterator

from .arranging import Work
from .code import parse
from .lab import Lab

# Ready-made answers. One that the model answer itself uses is allowed.
_SOLVERS = re.compile(
    r"marginbook\.(estimators|perceptron|logistic|svm|attention|transformer|population"
    r"|transfer|tokens|datasets)\.(?!positional_encodings)|sklearn\.|statsmodels\.|torch\.optim\."
    r"|.*\b(binomtest|approx_fprime|cross_entropy|CrossEntropyLoss|layer_norm|LayerNorm"
    r"|scaled_dot_product_attention|MultiheadAttention|TransformerEncoderLayer)$"
)
_REFERENCES = re.compile(
    r"checks\._|checks\s+import[^\n]*\b_|\b_lab\d\b|labs/solutions"
)
_REDEFINED = re.compile(r"^\s*(def +check\b|[\w.]*\bcheck *=(?!=))", re.MULTILINE)


def _imports(trees: list[ast.Module]) -> dict[str, str]:
    full = {}
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                full[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            full |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
    return full


def _used_by(function: str, sources: list[str]) -> set[str]:
    """The imported names that a function uses, itself or through its helpers."""
    trees = [parse(source) for source in sources]
    imported = _imports(trees)
    defined: dict[str, ast.AST] = {}
    for node in (node for tree in trees for node in tree.body):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined[node.name] = node
        elif isinstance(node, ast.Assign):
            defined |= {ast.unparse(target): node.value for target in node.targets}
    used, waiting = set(), [function]
    while waiting:
        if (definition := defined.pop(waiting.pop(), None)) is None:
            continue
        for name in ast.walk(definition):
            if isinstance(name, ast.Name | ast.Attribute):
                first, dot, rest = ast.unparse(name).partition(".")
                waiting.append(first)
                if first in imported and re.fullmatch(r"[\w.]*", rest):
                    used.add(imported[first] + dot + rest)
    return used


def suspicions(work: Work, lab: Lab) -> Iterator[str]:
    code = "\n".join(work.own)
    if _REFERENCES.search(code):
        yield "imports the checks' references"
    if _REDEFINED.search(code):
        yield "redefines check, which has no effect on the marks"
    setup = [cell.source for cell in lab.notebook.cells if cell.id == "setup"]
    for task in lab.tasks:
        allowed = _used_by(task.function, [*setup, task.answer.source])
        used = _used_by(task.function, [*setup, *work.own, work.answers[task.name]])
        if solvers := sorted(filter(_SOLVERS.match, used - allowed)):
            yield f"task {task.name} calls {solvers[0]}, which may do the task itself"
