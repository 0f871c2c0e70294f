"""Knight's tour solvers behind one interface and one validator.

>>> result = solve(Problem(3, 4, start=(0, 0)), backend="recursive")
>>> print(result.tour)
 1  4  7 10
12  9  2  5
 3  6 11  8
"""

from solvers.core.boardfile import read_board
from solvers.core.certificate import Certificate, InvalidCertificate, check_certificate
from solvers.core.contract import Budget, NoTour, Unsupported
from solvers.core.problem import Problem
from solvers.core.registry import backends, solve
from solvers.core.result import Result, Status, Tour
from solvers.core.validator import InvalidTour, validate

__all__ = [
    "Budget",
    "Certificate",
    "InvalidCertificate",
    "InvalidTour",
    "NoTour",
    "Problem",
    "Result",
    "Status",
    "Tour",
    "Unsupported",
    "backends",
    "check_certificate",
    "read_board",
    "solve",
    "validate",
]
