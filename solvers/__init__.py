"""Knight's tour solvers behind one interface and one validator.

>>> result = solve(Problem(3, 4, start=(0, 0)), backend="recursive")
>>> print(result.tour)
 1  4  7 10
12  9  2  5
 3  6 11  8
"""

from solvers.checking.certificate import Certificate, InvalidCertificate, check_certificate
from solvers.checking.validator import InvalidTour, validate
from solvers.contract.judging import Budget, NoTour, Unsupported
from solvers.contract.registry import backends, solve
from solvers.formats.boardfile import read_board
from solvers.model.problem import Problem
from solvers.model.result import Result, Status, Tour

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
