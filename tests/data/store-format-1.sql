-- A store as format 1 writes it. Every later release must open it whole.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE instances (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT, group_name TEXT, board TEXT,
    position INTEGER, rows INTEGER, cols INTEGER, start_row INTEGER, start_col INTEGER,
    end_row INTEGER, end_col INTEGER, closed INTEGER, leaper TEXT, holes INTEGER,
    hole_squares TEXT, theorem INTEGER);
INSERT INTO "instances" VALUES(1,'3x4 from (0,0)','3x4 from (0,0)','sizes','3x4',0,3,4,0,0,NULL,NULL,0,'1,2',0,'[]',1);
INSERT INTO "instances" VALUES(2,'3x3 from (0,0)','3x3 from (0,0)','sizes','3x3',1,3,3,0,0,NULL,NULL,0,'1,2',0,'[]',0);
CREATE TABLE machines (
    id INTEGER PRIMARY KEY, name TEXT, cpu TEXT, os TEXT, cores INTEGER, memory_mb INTEGER,
    UNIQUE (name, cpu, os, cores, memory_mb));
INSERT INTO "machines" VALUES(1,'5bce98f7','AMD EPYC (cpu family 25, model 17)','Linux 7.3.0 x86_64',2,24102);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, current INTEGER, session INTEGER REFERENCES sessions,
    machine INTEGER REFERENCES machines, setup INTEGER REFERENCES setups,
    instance INTEGER REFERENCES instances, repeat INTEGER, seed INTEGER, time_limit REAL,
    memory_limit INTEGER, status TEXT, seconds REAL, cpu_seconds REAL, nodes INTEGER,
    peak_mb REAL, certified INTEGER, warmed_up INTEGER, message TEXT);
INSERT INTO "runs" VALUES(1,1,1,1,1,1,0,0,0.5,5888,'solved',8.81000000845233444124e-05,1.25085999999996477782e-04,12,0.01171875,0,1,'');
INSERT INTO "runs" VALUES(2,1,1,1,1,2,0,0,0.5,5888,'infeasible',5.66839999009971506893e-05,7.12649999999870331635e-05,15,0.0,0,1,'the search tried every path');
INSERT INTO "runs" VALUES(3,1,1,1,2,1,0,0,0.5,5888,'solved',1.39335999847389757633e-04,1.77544000000029456032e-04,12,0.0078125,0,1,'');
INSERT INTO "runs" VALUES(4,1,1,1,2,2,0,0,0.5,5888,'infeasible',7.85060001362580806016e-05,9.42999999999916127535e-05,15,0.0078125,0,1,'the search tried every path');
CREATE TABLE sessions (id INTEGER PRIMARY KEY, started TEXT, details TEXT);
INSERT INTO "sessions" VALUES(1,'2027-01-02T07:34:38+00:00','{"study": {"name": "default", "groups": [{"name": "sizes", "sizes": ["3x4", "3x3"], "files": [], "starts": null, "end": null, "closed": false, "leaper": null, "holes": null, "ladder": false, "time_limit": null, "repeats": null}], "time_limit": 0.5, "memory_limit": 5888, "warmup_limit": 10.0, "load_limit": 120.0, "repeats": 1, "seed": 0}, "solvers": [{"name": "recursive", "backend": "recursive", "knows": "Python recursion. A fixed move order, no pruning.", "specialist": false, "external": false}, {"name": "greedy", "backend": "greedy", "knows": "Compiled. Moves sorted by degree on the empty board, no pruning.", "specialist": false, "external": false}], "planned": 4, "jobs": 1, "version": "0.1.0", "commit": "a1be4e43acb424cb0e5582fc000c2d849cb01984-modified"}');
CREATE TABLE setups (
    id INTEGER PRIMARY KEY, solver TEXT, conditions TEXT, UNIQUE (solver, conditions));
INSERT INTO "setups" VALUES(1,'recursive','{"code": {"function": "solvers.recursive:find_tour", "solvers.core.certificate": "a2614e563a8cd700", "solvers.core.contract": "5fcc509b4d22877a", "solvers.core.grid": "52d17d74280c11dd", "solvers.core.problem": "8ba4d0f0a743c9f6", "solvers.core.result": "bffb064029d3927f", "solvers.core.validator": "2a1d470607d15019", "solvers.recursive": "8a7dc7238c0ac2a2"}, "cpu": "AMD EPYC (cpu family 25, model 17)", "libraries": {"numpy": "2.4.6", "python": "3.11.7"}, "options": {}}');
INSERT INTO "setups" VALUES(2,'greedy','{"code": {"function": "solvers.greedy:find_tour", "solvers.core.certificate": "a2614e563a8cd700", "solvers.core.contract": "5fcc509b4d22877a", "solvers.core.depthfirst": "fdc608d106b53c5f", "solvers.core.graph": "0adfc0df8cbbb889", "solvers.core.grid": "52d17d74280c11dd", "solvers.core.jit": "cea727fd74e61a36", "solvers.core.problem": "8ba4d0f0a743c9f6", "solvers.core.result": "bffb064029d3927f", "solvers.core.validator": "2a1d470607d15019", "solvers.greedy": "4a06856b09e3b108"}, "cpu": "AMD EPYC (cpu family 25, model 17)", "libraries": {"numba": "0.68.1", "numpy": "2.4.6", "platformdirs": "4.16.0", "python": "3.11.7"}, "options": {}}');
CREATE TABLE tours (instance INTEGER PRIMARY KEY REFERENCES instances, solver TEXT, squares TEXT);
INSERT INTO "tours" VALUES(1,'recursive','[[0,0],[1,2],[2,0],[0,1],[1,3],[2,1],[0,2],[2,3],[1,1],[0,3],[2,2],[1,0]]');
COMMIT;
