"""The runs of a study, and the order in which they are done."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from random import Random
from typing import NamedTuple

from experiments.study.instances import Instance
from experiments.study.settings import Study
from solvers import Status
from solvers.harness import DECIDED

ROUNDS = 10  # solvers take turns, so that a machine's drift hits them all alike


class RunKey(NamedTuple):
    """With a solver's setup, all that must be the same for a stored run to be reused."""

    instance: str  # its problem's key
    repeat: int
    seed: int
    time_limit: float
    memory_limit: int
    jobs: int  # runs side by side on one machine, which slow each other down


class Slot(NamedTuple):
    """One repeat of one instance, which each of the instance's solvers runs."""

    instance: Instance
    key: RunKey


class Plan:
    def __init__(
        self,
        study: Study,
        solvers: list[str],
        instances: list[Instance],
        memory_limit: int,
        jobs: int,
    ) -> None:
        self.solvers = solvers
        self.slots = [
            Slot(
                each,
                RunKey(each.problem.key, repeat, study.seed + repeat, limit, memory_limit, jobs),
            )
            for each in instances
            for limit in [each.group.time_limit or study.time_limit]
            for repeat in range(each.group.repeats or study.repeats)
        ]
        Random(study.seed).shuffle(self.slots)
        # A user's solver needs a new process to see an instance again: once a repeat is enough.
        self.slots.sort(key=lambda slot: slot.key.repeat)
        self.planned = Counter(name for slot in self.slots for name in slot.instance.solvers)
        # By solver and group: whether it has decided anything on each rung that it has tried.
        self.climbed: dict[tuple[str, str], dict[int, bool]] = defaultdict(dict)

    def slots_of(self, solver: str) -> list[Slot]:
        return [slot for slot in self.slots if solver in slot.instance.solvers]

    def note(self, solver: str, instance: Instance, status: Status) -> None:
        """Tell the ladders how a run ended."""
        # An instance that was refused, or never tried, says nothing of how far a solver gets.
        if instance.rung is not None and status not in (Status.UNSUPPORTED, Status.SKIPPED):
            rungs = self.climbed[solver, instance.group.name]
            rungs[instance.rung] = rungs.get(instance.rung, False) or status in DECIDED

    def has_fallen_off(self, solver: str, instance: Instance) -> bool:
        """Whether the solver decided nothing on two rungs in a row below this instance's."""
        if instance.rung is None:
            return False
        rungs = self.climbed[solver, instance.group.name]
        failed = {rung for rung, decided in rungs.items() if rung < instance.rung and not decided}
        return any(rung + 1 in failed for rung in failed)

    def waves(
        self, done: Container[tuple[str, RunKey]], capacity: int
    ) -> Iterator[Iterator[tuple[str, Slot]]]:
        """The runs to do. A wave must end before the next begins: it is a step up each ladder."""
        waves = defaultdict(list)
        for slot in self.slots:
            waves[slot.instance.rung or 0].append(slot)
        return (self._in_turns(waves[rung], done, capacity) for rung in sorted(waves))

    def _in_turns(
        self, slots: list[Slot], done: Container[tuple[str, RunKey]], capacity: int
    ) -> Iterator[tuple[str, Slot]]:
        """All solvers follow one order, so an interrupted study is a fair sample of the whole."""
        # With many jobs, a change of solver means new workers: that must pay for itself.
        turn = max(len(slots) // ROUNDS + 1, 8 * capacity * capacity)
        for first in range(0, len(slots), turn):
            for solver in self.solvers:
                for slot in slots[first : first + turn]:
                    if solver in slot.instance.solvers and (solver, slot.key) not in done:
                        yield solver, slot
