"""Real processes, with solvers that misbehave on 3x7 and are honest elsewhere."""

import sys
import textwrap

import pytest

MISBEHAVIOURS = {
    "loops": ("while True: pass", "timeout", "killed"),
    "hangs in native code": ("ctypes.PyDLL(None).sleep(1000)", "timeout", "killed"),
    "ignores SIGTERM": ("signal.signal(15, signal.SIG_IGN); time.sleep(99)", "timeout", "killed"),
    "stops itself": ("os.kill(os.getpid(), signal.SIGSTOP)", "timeout", "killed"),
    "floods": ("while True: print('x' * 9999); print('y', file=sys.stderr)", "timeout", "killed"),
    "answers late": ("time.sleep(budget.remaining() + 0.01); raise NoTour", "timeout", ""),
    "hoards": ("hoard = b'x' * 400_000_000; time.sleep(99)", "memout", "memory limit"),
    "hoards briefly": ("b'x' * 120_000_000", "memout", "memory limit"),
    "has a child that hoards": (
        "subprocess.run([sys.executable, '-c', 'import time; x = b\"x\" * 2**28; time.sleep(99)'])",
        "memout",
        "memory limit",
    ),
    "raises": ("1 / 0", "error", "ZeroDivisionError: division by zero (mine.py, line"),
    "exits": ("sys.exit(3)", "error", "SystemExit: 3"),
    "exits at once": ("os._exit(0)", "error", "exited with code 0"),
    "segfaults": ("ctypes.string_at(0)", "error", "SIGSEGV"),
    "kills its group": ("os.killpg(0, 9)", "error", "SIGKILL"),
    "returns a bad tour": ("return list(problem.squares())", "wrong", "illegal move"),
    "returns rubbish": ("return lambda: 0", "error", "not a sequence"),
    "returns an endless tour": ("return iter(lambda: (0, 0), 1)", "wrong", "step 2"),
    "returns a trap": ("return type('T', (), {'__iter__': lambda _: 1 / 0})()", "error", "Zero"),
    "forges a proof": ("raise NoTour([(0, 0)])", "wrong", "proves nothing"),
    "denies a theorem": ("raise NoTour", "wrong", "by a theorem"),
    "leaves a daemon": (
        "subprocess.run('setsid sleep 99 &', shell=True); return None",
        "gave_up",
        "",
    ),
}


def misbehave(lab, line):
    lab.write(
        "mine.py",
        f"def find_tour(problem, budget):\n    if problem.cols == 7:\n        {line}\n"
        "    return honest(problem, budget)\n",
    )


@pytest.mark.parametrize(("line", "status", "message"), MISBEHAVIOURS.values(), ids=MISBEHAVIOURS)
def test_the_study_goes_on(lab, line, status, message):
    misbehave(lab, line)
    limit = 0.1 if status == "timeout" else 20.0
    sizes = ["3x4", "3x7", "4x3", "3x3"]
    runs = lab.run(solvers=["mine.py"], sizes=sizes, time_limit=limit, memory_limit=100)
    assert list(runs["status"]) == ["solved", status, "solved", "infeasible"]
    assert message in runs["message"][1]


def pids(lab, line):
    misbehave(lab, f"print(os.getpid(), file=open('pids', 'a'), flush=True); {line}")
    runs = lab.run(solvers=["mine.py"], sizes=["3x7", "4x7", "5x7"], time_limit=0.05)
    return len(set((lab.folder / "pids").read_text().split())), runs


def test_a_solver_that_stops_at_its_limit_keeps_its_worker(lab):
    workers, runs = pids(lab, "time.sleep(budget.remaining() + 0.001); budget.check()")
    assert (workers, set(runs["status"])) == (1, {"timeout"})


@pytest.mark.parametrize(
    "line",
    [
        "subprocess.Popen(['sleep', '99'])",
        "threading.Thread(target=lambda: exec('while 1: pass')).start()",
    ],
)
def test_a_worker_with_leftovers_is_replaced(lab, line):
    assert pids(lab, line + "; return None")[0] == 3


def test_peak_memory_and_cpu_time_are_the_runs_own(lab):
    misbehave(lab, "b'x' * 80 * 2**20; time.sleep(0.3)")
    runs = lab.run(solvers=["mine.py"], sizes=["3x7", "3x4"], repeats=2, time_limit=20.0)
    large, small = runs[runs["cols"] == 7], runs[runs["cols"] == 4]
    assert large["peak_mb"].between(75, 95).all()
    assert (small["peak_mb"] < 5).all()
    assert (large["seconds"] - large["cpu_seconds"] > 0.25).all()
    assert list(small["nodes"]) == [12, 12]


def test_a_warm_up_that_hangs_is_given_up(lab, capsys):
    lab.write("mine.py", "def find_tour(problem, budget): time.sleep(99)")
    lab.write("s.toml", 'warmup_limit = 0.2\ngroups = [{name = "a", sizes = [5]}]')
    runs = lab.run("s.toml", solvers=["mine.py"], time_limit=0.05)
    assert (runs["status"][0], runs["warmed_up"][0]) == ("timeout", False)
    assert "without a warm-up" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("code", "solver", "message"),
    [
        ("", "absent.py:f", "no file"),
        ("", "mine.py:absent", "no function 'absent'"),
        ("", "no.such.module:f", "ModuleNotFoundError"),
        ("def broken(:", "mine.py", "SyntaxError"),
        ("ctypes.string_at(0)", "mine.py", "SIGSEGV"),
        ("time.sleep(99)", "mine.py", "without a reply"),
        ("def find_tour(problem): pass", "mine.py", "problem, budget"),
        ("", "recursive[depth=2]", "depth"),
        ("", "cpsat[model=flow]", "flow"),
    ],
)
def test_a_solver_that_cannot_load_fails_first(lab, code, solver, message):
    lab.write("mine.py", code)
    limit = 2 if "sleep" in code else 100
    lab.write("s.toml", f'load_limit = {limit}\ngroups = [{{name = "a", sizes = [5]}}]')
    with pytest.raises(ValueError, match=message):
        lab.run("s.toml", solvers=[solver])
    assert lab.stored() == 0


def test_each_no_is_checked_and_its_support_recorded(lab):
    lab.write("liar.py", "def find_tour(problem, budget, k=0): raise NoTour")
    lab.write("ring.txt", "...\n.#.\n...")
    lab.write("split.txt", "...\n...\n..#")
    boards = {"sizes": ["3x3"], "instances": ["ring.txt", "split.txt"]}

    def verdicts(*solvers):
        runs = lab.run(solvers=list(solvers), **boards)[:3]
        return list(runs["support"].where(runs["status"] == "infeasible", runs["status"]))

    assert verdicts("liar.py") == ["theorem", "nothing yet", "nothing yet"]
    assert verdicts("liar.py[k=1]", "liar.py[k=2]") == ["theorem", "nothing yet", "nothing yet"]
    assert verdicts("liar.py", "sat") == ["theorem", "wrong", "another solver"]
    assert verdicts("recursive", "liar.py") == ["theorem", "solved", "nothing yet"]
    assert verdicts("liar.py", "twofactor") == ["theorem", "wrong", "certificate"]


def test_an_external_command(lab):
    (lab.folder / "program").write_text(
        textwrap.dedent(f"""\
        #!{sys.executable} -S
        import sys
        cols = sys.argv[1]
        if cols == "4": print("No tour at first. Found:\\n0,3,6,9\\n11,8,1,4\\n2,5,10,7")
        if cols == "5": print("no tour")
        if cols == "7": print(*range(1, 8), "\\n", *range(8, 15), "\\n", *range(15, 22))
        if cols == "8": sys.exit("out of " + sys.argv[2])
        while cols == "9": print("x" * 9999)
        """)
    )
    (lab.folder / "program").chmod(0o755)
    lab.write(
        "s.toml",
        """
        time_limit = 1
        memory_limit = 50
        solvers = [{command = ["./program", "{cols}", "$(luck); seed {seed}", "{rows}"]}]
        groups = [
            {name = "a", sizes = ["3x4", "3x5", "3x7", "3x8", "3x9", "3x10"]},
            {name = "b", sizes = ["3x10"], closed = true},
            {name = "c", sizes = ["3x4"], starts = "any", end = [0, 0]},
        ]
        """,
    )
    runs = lab.run("s.toml")
    statuses = ["solved", "infeasible", "wrong", "error", "timeout", "gave_up", "unsupported"]
    assert list(runs["status"]) == [*statuses, "unsupported"]
    assert "out of $(luck); seed 0" in runs["message"][3]
