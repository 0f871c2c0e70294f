"""Makes asv record the version of every library, where it would record only the pinned ones."""

import json
from typing import Any

LIST_VERSIONS = (
    "import importlib.metadata as m, json;"
    "print(json.dumps({d.name.lower().replace('_', '-'): d.version for d in m.distributions()}))"
)


def setup() -> None:
    """asv calls this when it loads the plugin. It has no hook for results, so we wrap its call."""
    from asv.commands import run

    run_benchmarks = run.run_benchmarks

    def recording(benchmarks: Any, env: Any, results: Any, **options: Any) -> Any:
        # Not among its `params`: asv would start a new line of each graph at every upgrade.
        results._requirements = json.loads(env.run(["-c", LIST_VERSIONS]))
        return run_benchmarks(benchmarks, env, results=results, **options)

    run.run_benchmarks = recording
