"""OR-Tools CP-SAT, with a circuit model or the textbook all-different model."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from ortools.sat import sat_parameters_pb2
from ortools.sat.python import cp_model

from solvers.contract.budget import Budget, OptionError, require_at_most
from solvers.contract.native import run_stoppably
from solvers.contract.solving import solver_for
from solvers.encodings.circuit import Circuit
from solvers.model.problem import Problem, Square, is_integer
from solvers.model.result import NoTour

MAX_SQUARES = {"circuit": 120 * 120, "positions": 10 * 10}

# On the circuit model, search finds a tour before any of these techniques pays for itself.
TUNING = {
    "cp_model_presolve": False,
    "linearization_level": 0,
    "symmetry_level": 0,
    "cp_model_probing_level": 0,
    "use_sat_inprocessing": False,
    "initial_polarity": "POLARITY_TRUE",
    "use_erwa_heuristic": True,
}

Decoder = Callable[[list[int]], list[Square]]  # from the variables' values to the tour


def find_tour(
    problem: Problem,
    budget: Budget,
    model: str = "circuit",
    workers: int = 1,
    tuned: bool = True,
    **parameters: Any,
) -> list[Square] | None:
    """`tuned=False` keeps CP-SAT's default parameters. Any other option is a CP-SAT parameter."""
    if model not in ("circuit", "positions"):
        raise OptionError(f"model must be 'circuit' or 'positions', not {model!r}")
    if not is_integer(workers) or not 0 < workers <= 10_000:
        raise OptionError(f"workers must be a positive integer, not {workers!r}")
    if not isinstance(tuned, bool):
        raise OptionError(f"tuned must be true or false, not {tuned!r}")
    solver = _solver(
        (TUNING if tuned and model == "circuit" else {})
        | {"num_workers": workers, "random_seed": budget.seed % 2**31}
        | parameters
        | {"catch_sigint_signal": False}  # or Ctrl-C would read as a timeout
    )
    require_at_most(MAX_SQUARES[model], problem.size)
    constraints = cp_model.CpModel()
    decode = (_circuit if model == "circuit" else _positions)(constraints, problem, budget)
    budget.check()
    try:
        status = run_stoppably(lambda: solver.solve(constraints), solver.stop_search, budget)
    finally:
        budget.nodes = _branches(solver)
    if status == cp_model.INFEASIBLE:
        raise NoTour(reason="CP-SAT proved the model infeasible")
    if status == cp_model.MODEL_INVALID:
        raise OptionError(f"CP-SAT refused to run: {solver.solution_info()}")
    if status == cp_model.UNKNOWN:  # a limit among the user's parameters
        return None
    return decode(list(solver.response_proto.solution))


def _circuit(model: cp_model.CpModel, problem: Problem, budget: Budget) -> Decoder:
    """A Boolean for each move, and the chosen moves form one circuit."""
    circuit = Circuit(problem, budget)
    arcs = circuit.arcs()
    # Writing the model's message directly spares a Python object for each variable.
    for index in range(len(arcs)):
        if index % 4096 == 0:
            budget.check()
        model.proto.variables.add().domain.extend((0, 1))
    constraint = model.proto.constraints.add().circuit
    constraint.tails.extend([tail for tail, _ in arcs])
    constraint.heads.extend([head for _, head in arcs])
    constraint.literals.extend(range(len(arcs)))
    return lambda values: circuit.tour(arc for arc, used in zip(arcs, values, strict=True) if used)


def _positions(model: cp_model.CpModel, problem: Problem, budget: Budget) -> Decoder:
    """A variable for each step holds its square: all different, and each a move from the last."""
    if problem.closed and problem.size < 3:
        raise NoTour(reason="a closed tour needs three squares or more")
    squares = list(problem.squares())
    number = {square: index for index, square in enumerate(squares)}
    moves = [(number[a], number[b]) for a in squares for b in problem.neighbours(a)]
    at = [model.new_int_var(0, len(squares) - 1, f"step {step}") for step in range(len(squares))]
    model.add_all_different(at)
    for step in range(0 if problem.closed else 1, len(squares)):
        budget.check()
        model.add_allowed_assignments([at[step - 1], at[step]], moves)
    for variable, square in (at[0], problem.start), (at[-1], problem.end):
        if square is not None:
            model.add(variable == number[square])
    return lambda values: [squares[value] for value in values]


def _solver(parameters: dict[str, Any]) -> cp_model.CpSolver:
    known = sat_parameters_pb2.SatParameters.DESCRIPTOR.fields_by_name
    message = sat_parameters_pb2.SatParameters()
    for name, value in parameters.items():
        if name not in known:
            nearest = get_close_matches(name, ["model", "workers", "tuned", *known], 1, 0)[0]
            raise OptionError(f"cpsat has no option {name!r}: did you mean {nearest!r}?")
        try:
            message.MergeFrom(sat_parameters_pb2.SatParameters(**{name: value}))
        except (TypeError, ValueError) as error:
            raise OptionError(f"{name} cannot be {value!r}: {error}") from None
    solver = cp_model.CpSolver()
    solver.parameters.merge_text_format(str(message))
    return solver


def _branches(solver: cp_model.CpSolver) -> int:
    try:
        return solver.num_branches
    except RuntimeError:  # stopped before it began
        return 0


solve = solver_for(find_tour)
