"""The labs' notebooks, and the functions in them."""

from functools import cache
from pathlib import Path

import nbformat

LABS = Path(__file__).parents[1] / "labs"
SOLUTIONS = sorted(LABS.glob("solutions/*.ipynb"))

# Notebooks in students' hands call these by name. Add to them, but never take away.
TASKS = {
    "1.1": "count_mistakes(X, y, w, b)",
    "1.2": "perceptron(X, y, passes)",
    "1.3": "mistake_bound(X, y, w, b)",
    "1.4": "slow_data(target)",
    "1.5": "lift(X)",
    "1.6": "averaged_perceptron(X, y, passes)",
    "2.1": "loss(X, y, theta)",
    "2.2": "numerical_gradient(f, theta)",
    "2.3": "derivatives(X, y, theta, counts)",
    "2.4": "moves(g, H)",
    "2.5": "reliability(p, y, bins)",
    "2.6": "temperature(scores, y)",
    "3.1": "primal_qp(X, y)",
    "3.2": "dual_qp(X, y)",
    "3.3": "recover(X, y, alpha)",
    "3.4": "broken_conditions(X, y, w, b, alpha)",
    "3.5": "pair_update(X, y, alpha, i, j, C)",
    "3.6": "bracket_margin(X, y, alpha)",
    "4.1": "rbf(A, B, gamma)",
    "4.2": "witness(K)",
    "4.3": "kernel_scores(kernel, X, y, alpha, b, X_new)",
    "4.4": "kernel_margin(K, y, alpha)",
    "4.5": "cross_validate(fit, K, y, fold)",
    "4.6": "centred(K)",
    "5.1": "make_data(n, D, v_star, group, seed)",
    "5.2": "encode(X)",
    "5.3": "attend(Z, W_K, W_Q)",
    "5.4": "contributions(Z, S, v)",
    "5.5": "train(score, v, W, y, step_size, steps)",
    "5.6": "seek(u, D)",
    "6.1": "frozen_features(X, P, A)",
    "6.2": "online_sgd(Phi, y, step_size)",
    "6.3": "averaged_errors(V, Phi, y)",
    "6.4": "examples_needed(errors, target)",
    "6.5": "error_floor(shares, group)",
    "6.6": "online_screening(X, y)",
    "7.1": "stratified_folds(y, k, seed)",
    "7.2": "standardise(X_train, X_test)",
    "7.3": "held_out_scores(model, X, y, fold)",
    "7.4": "balanced_error(y, scores)",
    "7.5": "error_interval(mistakes, n)",
    "7.6": "paired_test(wrong_a, wrong_b)",
    "8.1": "cross_entropy(logits, labels)",
    "8.2": "attention(Q, K, V, causal)",
    "8.3": "multi_head(X, W_Q, W_K, W_V, W_O, heads, causal)",
    "8.4": "layer_norm(X, gain, shift)",
    "8.5": "block(X, attend, norm_1, norm_2, W_1, b_1, W_2, b_2)",
    "8.6": "cached_step(x, keys, values, W_Q, W_K, W_V)",
    "9.1": "normalised_descent(Z, step_size, steps)",
    "9.2": "population_loss(kappa, r, D, h)",
    "9.3": "descend(slopes, D, step_size, steps)",
    "9.4": "power_law(t, loss)",
    "9.5": "lead_rows(X, q, chosen)",
    "9.6": "beats_support_tokens(X, q, scores, chosen, W)",
}


def read(path):
    return nbformat.read(path, as_version=4)


@cache
def solved(lab):
    """The names that a solution defines, and its calls of `explore`, not yet made."""
    names, figures = {"__name__": "lab"}, []
    for cell in read(SOLUTIONS[lab - 1]).cells:
        if cell.cell_type == "code" and not cell.id.startswith(("check-", "summary")):
            # These two would change the whole process, and so other tests.
            source = cell.source.replace("plots.use_book_style()", "")
            exec(source.replace("torch.set_num_threads(1)", ""), names)
            names["explore"] = lambda *args, **kwargs: figures.append((args, kwargs))
    return names, figures


def answer_cell(task):
    cells = read(SOLUTIONS[int(task[0]) - 1]).cells
    return next(c for c in cells if c.id == f"answer-{task.replace('.', '-')}")


def answer(task, *edits):
    """A task's solution, after replacing each old text by the new one that follows."""
    source, names = answer_cell(task).source, dict(solved(int(task[0]))[0])
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    exec(source, names)
    return names[TASKS[task].partition("(")[0]]
