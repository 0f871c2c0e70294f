"""Sharing one core among methods, which take turns until one of them has the answer.

Each method runs in a thread, and only one thread runs at a time. A method hands over its turn in
`budget.check()`, which every backend calls often, so any of them can take part as it is.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Semaphore, Thread
from time import perf_counter
from typing import Any, NamedTuple

from solvers.contract.budget import Budget, OutOfTime
from solvers.model.result import Unsupported

SHORTEST_TURN = 0.002  # seconds
LONGEST_TURN = 0.1
PAUSED = object()


class Method(NamedTuple):
    run: Callable[[Budget], Any]  # it leaves by returning None, or raising Unsupported
    share: float = 1.0  # of the time, beside the others'
    head_start: float = 0.0  # seconds that it gets before the sharing begins


class _Player(Budget):
    pauses = True

    def __init__(self, method: Method, budget: Budget, replies: SimpleQueue[Any]) -> None:
        super().__init__(seed=budget.seed)
        self.deadline, self.method, self.replies = budget.deadline, method, replies
        self.thread, self.go = Thread(target=self._play), Semaphore(0)
        self.turn_ends, self.used, self.dismissed = 0.0, 0.0, False

    def check(self) -> None:
        if perf_counter() >= self.turn_ends and not self.dismissed:
            self.replies.put(PAUSED)
            self.go.acquire()
        if self.dismissed:
            raise OutOfTime

    def served(self) -> float:
        return (self.used - self.method.head_start) / self.method.share

    def resume(self) -> None:
        turn = min(LONGEST_TURN, SHORTEST_TURN * self.method.share + self.used / 2)
        self.turn_ends = min(perf_counter() + turn, self.deadline)
        if self.thread.ident is None:
            self.thread.start()
        else:
            self.go.release()

    def _play(self) -> None:
        try:
            self.replies.put(self.method.run(self))
        except Unsupported:
            self.replies.put(None)
        except BaseException as error:
            self.replies.put(error)


def first_answer(methods: Sequence[Method], budget: Budget) -> Any:
    """The first tour or NoTour from any method, or None if all leave. The first goes first."""
    replies: SimpleQueue[Any] = SimpleQueue()
    players = [_Player(method, budget, replies) for method in methods]
    playing = list(players)
    try:
        while playing:
            budget.check()
            player = min(playing, key=_Player.served)
            started, reply = perf_counter(), replies
            player.resume()
            while reply is replies:
                with suppress(Empty):  # on Windows, only a wait that ends lets Ctrl-C through
                    reply = replies.get(timeout=LONGEST_TURN)
            player.used += perf_counter() - started
            if isinstance(reply, BaseException):
                raise reply
            if reply is None:
                playing.remove(player)
            elif reply is not PAUSED:
                return reply
        return None
    finally:
        for player in players:
            player.dismissed = True
            player.go.release()
        for player in players:
            budget.nodes += player.nodes
            if player.thread.ident is not None:
                player.thread.join()
