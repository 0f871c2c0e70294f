"""Which runs a study still needs, and in what order."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

from experiments.execution import staleness
from experiments.execution.conditions import Setup
from experiments.storage.store import RunKey, Store
from experiments.study.contestant import Solver
from experiments.study.instances import Instance
from experiments.study.settings import Study
from solvers import Status

ROUNDS = 10  # solvers take turns, so that a machine's drift hits them all alike

Rung = tuple[str, int]  # a group, and a board's area


class Slot(NamedTuple):
    """One repeat of one instance, which every solver runs."""

    instance: Instance
    key: RunKey

    @property
    def rung(self) -> Rung:
        return self.instance.group.name, self.instance.problem.area


class Plan:
    def __init__(
        self,
        study: Study,
        solvers: list[Solver],
        instances: list[Instance],
        memory_limit: int,
        store: Store,
    ) -> None:
        self.solvers = solvers
        self.slots = [
            Slot(instance, (id_, repeat, study.seed + repeat, time_limit, memory_limit))
            for instance, id_ in zip(instances, store.add_instances(instances), strict=True)
            for time_limit in [instance.group.time_limit or study.time_limit]
            for repeat in range(instance.group.repeats or study.repeats)
        ]
        Random(study.seed).shuffle(self.slots)
        self.reused: dict[str, dict[RunKey, int]] = {solver.name: {} for solver in solvers}
        self.decided: dict[str, set[Rung]] = defaultdict(set)
        self.ladders = {
            group.name: sorted({each.problem.area for each in instances if each.group is group})
            for group in study.groups
            if group.ladder
        }

    def __len__(self) -> int:
        return len(self.slots) * len(self.solvers)

    def reused_ids(self) -> list[int]:
        return [id_ for runs in self.reused.values() for id_ in runs.values()]

    def reuse(self, entrant: Solver, setups: set[Setup], store: Store) -> str:
        """Take over the stored runs that still hold. Return why others do not, if any do not."""
        solver = entrant.name
        changed = staleness.changes(entrant, store.earlier_setups(solver).values(), setups)
        wanted = {slot.key[:3]: slot for slot in self.slots}
        reused = self.reused[solver]
        outdated: dict[tuple[int, int, int], tuple[Setup, RunKey]] = {}
        for setup_id, setup in store.earlier_setups(solver).items():
            for key, run_id, status in store.measured_runs(setup_id):
                if (slot := wanted.get(key[:3])) is None:
                    continue
                if not changed[setup] and key == slot.key:
                    reused[key] = run_id
                    self.note(solver, slot, Status(status))
                else:
                    outdated[key[:3]] = setup, key
        stale = [
            (old, wanted[at].key) for at, old in outdated.items() if wanted[at].key not in reused
        ]
        if not stale:
            return ""
        (old_setup, old_key), new_key = stale[-1]
        changes = changed[old_setup]
        for index, limit, unit in (3, "time limit", "s"), (4, "memory limit", "MB"):
            if old_key[index] != new_key[index]:
                changes.append(f"the {limit} ({old_key[index]:g} to {new_key[index]:g} {unit})")
        return f"{solver}: running {len(stale):,} stored runs again. Changed: {'; '.join(changes)}."

    def note(self, solver: str, slot: Slot, status: Status) -> None:
        """Tell the ladders how a run ended."""
        if slot.instance.group.ladder and status in (Status.SOLVED, Status.INFEASIBLE):
            self.decided[solver].add(slot.rung)

    def has_fallen_off(self, solver: str, slot: Slot) -> bool:
        """Whether the solver decided nothing at two sizes in a row below this slot's."""
        group, area = slot.rung
        failed = [
            (group, smaller) not in self.decided[solver]
            for smaller in self.ladders.get(group, ())
            if smaller < area
        ]
        return any(map(all, pairwise(failed)))

    def waves(self, jobs: int) -> Iterator[Iterator[tuple[Solver, Slot]]]:
        """The runs to do. A wave must end before the next begins: it is a step up each ladder."""
        waves = defaultdict(list)
        for slot in self.slots:
            group, area = slot.rung
            waves[self.ladders[group].index(area) if group in self.ladders else 0].append(slot)
        return (self._in_turns(waves[step], jobs) for step in sorted(waves))

    def _in_turns(self, slots: list[Slot], jobs: int) -> Iterator[tuple[Solver, Slot]]:
        """All solvers follow one order, so an interrupted study is a fair sample of the whole."""
        # With many jobs, a change of solver means new workers: that must pay for itself.
        turn = max(len(slots) // ROUNDS + 1, 8 * jobs * jobs)
        for first in range(0, len(slots), turn):
            for solver in self.solvers:
                for slot in slots[first : first + turn]:
                    if slot.key not in self.reused[solver.name]:
                        yield solver, slot
