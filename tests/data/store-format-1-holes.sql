-- A store as format 1 writes it. Every later release must open it whole.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE instances (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT, group_name TEXT, board TEXT,
    position INTEGER, rows INTEGER, cols INTEGER, start_row INTEGER, start_col INTEGER,
    end_row INTEGER, end_col INTEGER, closed INTEGER, leaper TEXT, holes INTEGER,
    hole_squares TEXT, theorem INTEGER);
INSERT INTO "instances" VALUES(1,'3x4 from (0,0)','3x4 from (0,0)','plain','3x4',0,3,4,0,0,NULL,NULL,0,'1,2',0,'[]',1);
INSERT INTO "instances" VALUES(2,'3x3 from (0,0)','3x3 from (0,0)','plain','3x3',1,3,3,0,0,NULL,NULL,0,'1,2',0,'[]',0);
INSERT INTO "instances" VALUES(3,'5x5 from (0,0)','5x5 from (0,0)','plain','5x5',2,5,5,0,0,NULL,NULL,0,'1,2',0,'[]',1);
INSERT INTO "instances" VALUES(4,'3x4 from (0,0) to (1,0)','3x4 from (0,0) to (1,0)','ends','3x4',3,3,4,0,0,1,0,0,'1,2',0,'[]',NULL);
INSERT INTO "instances" VALUES(5,'6x6 closed with 4 holes d46cc7634b658d8b','6x6 closed with 4 holes #1','holes','6x6 closed, 10% holes',4,6,6,NULL,NULL,NULL,NULL,1,'1,2',4,'[[2, 2], [2, 5], [5, 2], [5, 3]]',NULL);
INSERT INTO "instances" VALUES(6,'6x6 closed with 4 holes 766ebbfdd80e9235','6x6 closed with 4 holes #2','holes','6x6 closed, 10% holes',5,6,6,NULL,NULL,NULL,NULL,1,'1,2',4,'[[1, 4], [2, 2], [2, 3], [4, 0]]',NULL);
INSERT INTO "instances" VALUES(7,'3x7 from (0,0)','3x7 from (0,0)','ladder','3x7',6,3,7,0,0,NULL,NULL,0,'1,2',0,'[]',1);
INSERT INTO "instances" VALUES(8,'3x8 from (0,0)','3x8 from (0,0)','ladder','3x8',7,3,8,0,0,NULL,NULL,0,'1,2',0,'[]',1);
INSERT INTO "instances" VALUES(9,'3x9 from (0,0)','3x9 from (0,0)','ladder','3x9',8,3,9,0,0,NULL,NULL,0,'1,2',0,'[]',1);
CREATE TABLE machines (
    id INTEGER PRIMARY KEY, name TEXT, cpu TEXT, os TEXT, cores INTEGER, memory_mb INTEGER,
    UNIQUE (name, cpu, os, cores, memory_mb));
INSERT INTO "machines" VALUES(1,'5bce98f7','AMD EPYC (cpu family 26, model 2)','Linux 7.3.0 x86_64',2,24102);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, current INTEGER, session INTEGER REFERENCES sessions,
    machine INTEGER REFERENCES machines, setup INTEGER REFERENCES setups,
    instance INTEGER REFERENCES instances, repeat INTEGER, seed INTEGER, time_limit REAL,
    memory_limit INTEGER, status TEXT, seconds REAL, cpu_seconds REAL, nodes INTEGER,
    peak_mb REAL, certified INTEGER, warmed_up INTEGER, message TEXT);
INSERT INTO "runs" VALUES(1,1,1,1,1,1,1,1,2.0,5888,'solved',2.55169999945792369544e-04,2.9952600000004991898e-04,12,0.00390625,0,1,'');
INSERT INTO "runs" VALUES(2,1,1,1,1,7,0,0,2.0,5888,'solved',0.000178525999899648,1.92766999999705035406e-04,4959,0.00390625,0,1,'');
INSERT INTO "runs" VALUES(3,1,1,1,1,6,0,0,2.0,5888,'solved',1.06619000007412978447e-04,1.17455000000266096549e-04,32,0.00390625,0,1,'');
INSERT INTO "runs" VALUES(4,1,1,1,1,3,1,1,2.0,5888,'solved',5.44910000144227524287e-05,6.38150000003001593995e-05,25,0.0,0,1,'');
INSERT INTO "runs" VALUES(5,1,1,1,1,2,0,0,2.0,5888,'infeasible',6.51469999866094440221e-05,7.77360000001614537268e-05,15,0.0078125,0,1,'the search tried every path');
INSERT INTO "runs" VALUES(6,1,1,1,1,2,1,1,2.0,5888,'infeasible',6.85219999922992428764e-05,8.04699999998881310148e-05,15,0.0,0,1,'the search tried every path');
INSERT INTO "runs" VALUES(7,1,1,1,1,5,0,0,2.0,5888,'infeasible',3.04706645000010212243e-01,2.96478277999999928482e-01,20347937,0.0,0,1,'the search tried every path');
INSERT INTO "runs" VALUES(8,1,1,1,1,3,0,0,2.0,5888,'solved',1.73917999973127734847e-04,1.93668000000091211632e-04,25,0.0,0,1,'');
INSERT INTO "runs" VALUES(9,1,1,1,2,1,1,1,2.0,5888,'solved',7.23506999975143116898e-04,0.000716396000000008,1,0.0078125,0,1,'');
INSERT INTO "runs" VALUES(10,1,1,1,2,7,0,0,2.0,5888,'solved',7.07203000047229579649e-04,0.000710006000000013,13,0.0,0,1,'');
INSERT INTO "runs" VALUES(11,1,1,1,2,6,0,0,2.0,5888,'solved',6.20804000050156901124e-04,6.2045400000002026708e-04,2,0.0,0,1,'');
INSERT INTO "runs" VALUES(12,1,1,1,2,3,1,1,2.0,5888,'solved',7.68043999983092362526e-04,7.61585000000009060272e-04,22,0.0078125,0,1,'');
INSERT INTO "runs" VALUES(13,1,1,1,2,2,0,0,2.0,5888,'infeasible',7.09060000190220307558e-05,8.51269999999904e-05,NULL,0.0,0,1,'a square has too few moves');
INSERT INTO "runs" VALUES(14,1,1,1,2,2,1,1,2.0,5888,'infeasible',5.70050000305855064652e-05,6.60489999999847e-05,NULL,0.0,0,1,'a square has too few moves');
INSERT INTO "runs" VALUES(15,1,1,1,2,5,0,0,2.0,5888,'infeasible',0.000808803999916563,8.4798100000002540888e-04,2,0.00390625,0,1,'CaDiCaL proved the formula unsatisfiable');
INSERT INTO "runs" VALUES(16,1,1,1,2,3,0,0,2.0,5888,'solved',7.12109999994936515577e-04,7.01983999999988839135e-04,22,0.0,0,1,'');
INSERT INTO "runs" VALUES(17,1,1,1,3,1,1,1,2.0,5888,'solved',3.69170500005111534846e-03,3.71303200000000499514e-03,NULL,0.25,0,1,'');
INSERT INTO "runs" VALUES(18,1,1,1,3,7,0,0,2.0,5888,'solved',1.56237740000051417155e-02,1.55517989999999772798e-02,2420,0.18359375,0,1,'');
INSERT INTO "runs" VALUES(19,1,1,1,3,6,0,0,2.0,5888,'solved',5.51265609999518346739e-02,5.50661190000000244637e-02,4277,2.3984375,0,1,'');
INSERT INTO "runs" VALUES(20,1,1,1,3,3,1,1,2.0,5888,'solved',2.33948610000425105681e-02,2.33854439999999774713e-02,5106,0.70703125,0,1,'');
INSERT INTO "runs" VALUES(21,1,1,1,3,2,0,0,2.0,5888,'infeasible',8.85988000050019763875e-04,9.02082999999942458657e-04,NULL,0.0,0,1,'CP-SAT proved the model infeasible');
INSERT INTO "runs" VALUES(22,1,1,1,3,2,1,1,2.0,5888,'infeasible',5.02918000051977287512e-04,5.16858999999980639472e-04,NULL,0.0,0,1,'CP-SAT proved the model infeasible');
INSERT INTO "runs" VALUES(23,1,1,1,3,5,0,0,2.0,5888,'infeasible',2.2129377000055683311e-02,2.1672724999999948281e-02,NULL,2.30859375,0,1,'CP-SAT proved the model infeasible');
INSERT INTO "runs" VALUES(24,1,1,1,3,3,0,0,2.0,5888,'solved',2.28200450000031196395e-02,2.24276270000000055304e-02,5106,0.05078125,0,1,'');
INSERT INTO "runs" VALUES(25,1,1,1,4,1,1,1,2.0,5888,'solved',8.09900000149355e-05,1.15430999999999173155e-04,12,0.015625,0,1,'');
INSERT INTO "runs" VALUES(26,1,1,1,4,7,0,0,2.0,5888,'gave_up',3.65599998985999263823e-06,1.46019999999746907803e-05,NULL,0.0,0,1,'');
INSERT INTO "runs" VALUES(27,1,1,1,4,6,0,0,2.0,5888,'gave_up',2.77399999504268635064e-06,1.20880000000211929034e-05,NULL,0.0,0,1,'');
INSERT INTO "runs" VALUES(28,1,1,1,4,3,1,1,2.0,5888,'gave_up',2.51400001616275403648e-06,1.08659999999982659346e-05,NULL,0.0,0,1,'');
INSERT INTO "runs" VALUES(29,1,1,1,4,2,0,0,2.0,5888,'infeasible',4.79619999396163620986e-05,6.05099999999858528809e-05,15,0.0,0,1,'the search tried every path');
INSERT INTO "runs" VALUES(30,1,1,1,4,2,1,1,2.0,5888,'infeasible',3.89379999887751182541e-05,4.73400000000068210681e-05,15,0.0,0,1,'the search tried every path');
INSERT INTO "runs" VALUES(31,1,1,1,4,5,0,0,2.0,5888,'gave_up',2.8240000347068416886e-06,1.07760000000178823853e-05,NULL,0.0,0,1,'');
INSERT INTO "runs" VALUES(32,1,1,1,4,3,0,0,2.0,5888,'gave_up',2.20300000819406704977e-06,9.7239999999887416493e-06,NULL,0.0,0,1,'');
INSERT INTO "runs" VALUES(33,1,1,1,5,1,1,1,2.0,5888,'infeasible',1.25709099995674478122e-03,1.27313200000001014444e-03,NULL,NULL,0,1,'');
INSERT INTO "runs" VALUES(34,1,1,1,5,7,0,0,2.0,5888,'infeasible',9.85307000064494786784e-04,9.66676999999999120305e-04,NULL,NULL,0,1,'');
INSERT INTO "runs" VALUES(35,1,1,1,5,6,0,0,2.0,5888,'unsupported',7.8120000353010254912e-06,1.88479999999879854755e-05,NULL,NULL,0,1,'the command has no {closed} placeholder');
INSERT INTO "runs" VALUES(36,1,1,1,5,3,1,1,2.0,5888,'infeasible',7.96304999994390527717e-04,7.98079000000007088289e-04,NULL,NULL,0,1,'');
INSERT INTO "runs" VALUES(37,1,1,1,5,2,0,0,2.0,5888,'infeasible',7.91778000007070659194e-04,7.97134999999976612272e-04,NULL,NULL,0,1,'');
INSERT INTO "runs" VALUES(38,1,1,1,5,2,1,1,2.0,5888,'infeasible',7.66911000027903355658e-04,7.67500000000004289901e-04,NULL,NULL,0,1,'');
INSERT INTO "runs" VALUES(39,1,1,1,5,5,0,0,2.0,5888,'unsupported',6.99999998232669895514e-06,1.60740000000048066652e-05,NULL,NULL,0,1,'the command has no {closed} placeholder');
INSERT INTO "runs" VALUES(40,1,1,1,5,3,0,0,2.0,5888,'infeasible',7.88232999980209569912e-04,7.91268999999983346782e-04,NULL,NULL,0,1,'');
INSERT INTO "runs" VALUES(41,1,1,1,1,1,0,0,2.0,5888,'solved',1.73789000086799205746e-04,2.02422000000090918092e-04,12,0.0,0,1,'');
INSERT INTO "runs" VALUES(42,1,1,1,1,4,0,0,2.0,5888,'solved',5.83670000651181908324e-05,6.69499999998990347194e-05,12,0.0,0,1,'');
INSERT INTO "runs" VALUES(43,1,1,1,2,1,0,0,2.0,5888,'solved',0.000531100999978662,0.000559873999999988,1,0.0,0,1,'');
INSERT INTO "runs" VALUES(44,1,1,1,2,4,0,0,2.0,5888,'solved',2.5306700001692661317e-04,2.64052999999986326429e-04,1,0.0,0,1,'');
INSERT INTO "runs" VALUES(45,1,1,1,3,1,0,0,2.0,5888,'solved',2.51564500001677515683e-03,2.52041199999997189706e-03,NULL,0.0,0,1,'');
INSERT INTO "runs" VALUES(46,1,1,1,3,4,0,0,2.0,5888,'solved',1.33652900001379748573e-03,1.35009899999993798758e-03,NULL,0.0,0,1,'');
INSERT INTO "runs" VALUES(47,1,1,1,4,1,0,0,2.0,5888,'solved',6.46359999336709734052e-05,8.59980000000038e-05,12,0.0,0,1,'');
INSERT INTO "runs" VALUES(48,1,1,1,4,4,0,0,2.0,5888,'solved',4.11319999784609535709e-05,5.01039999999952634368e-05,12,0.0,0,1,'');
INSERT INTO "runs" VALUES(49,1,1,1,5,1,0,0,2.0,5888,'infeasible',8.80250000022897438611e-04,8.86794999999995781081e-04,NULL,NULL,0,1,'');
INSERT INTO "runs" VALUES(50,1,1,1,5,4,0,0,2.0,5888,'unsupported',7.21099991096707526594e-06,1.65150000000224839169e-05,NULL,NULL,0,1,'the command has no {end_row} placeholder');
INSERT INTO "runs" VALUES(51,1,1,1,1,8,0,0,2.0,5888,'solved',1.7815600006088061491e-04,1.96092000000369637291e-04,2554,0.00390625,0,1,'');
INSERT INTO "runs" VALUES(52,1,1,1,2,8,0,0,2.0,5888,'solved',7.21313999974881880916e-04,7.15125000000010890843e-04,4,0.0,0,1,'');
INSERT INTO "runs" VALUES(53,1,1,1,3,8,0,0,2.0,5888,'solved',2.27118239999981597065e-02,2.23164149999999228413e-02,4743,0.015625,0,1,'');
INSERT INTO "runs" VALUES(54,1,1,1,4,8,0,0,2.0,5888,'gave_up',8.74299996667105e-06,3.41310000000205615577e-05,NULL,0.0,0,1,'');
INSERT INTO "runs" VALUES(55,1,1,1,5,8,0,0,2.0,5888,'infeasible',1.10487400002057256642e-03,1.1208550000000039315e-03,NULL,NULL,0,1,'');
INSERT INTO "runs" VALUES(56,1,1,1,1,9,0,0,2.0,5888,'solved',3.53135000068505178205e-04,3.79955999999737059624e-04,14651,0.0,0,1,'');
INSERT INTO "runs" VALUES(57,1,1,1,2,9,0,0,2.0,5888,'solved',8.52818999987903225701e-04,8.34678000000005360092e-04,16,0.0,0,1,'');
INSERT INTO "runs" VALUES(58,1,1,1,3,9,0,0,2.0,5888,'solved',3.4839124999962223228e-02,3.43861089999999425259e-02,7222,0.05859375,0,1,'');
INSERT INTO "runs" VALUES(59,1,1,1,4,9,0,0,2.0,5888,'skipped',NULL,NULL,NULL,NULL,0,1,'not measured: it decided nothing at two smaller sizes');
INSERT INTO "runs" VALUES(60,1,1,1,5,9,0,0,2.0,5888,'infeasible',1.20534400002725305967e-03,1.18369299999998567329e-03,NULL,NULL,0,1,'');
CREATE TABLE sessions (id INTEGER PRIMARY KEY, started TEXT, details TEXT);
INSERT INTO "sessions" VALUES(1,'2027-01-02T11:54:52+00:00','{"study": {"name": "old", "groups": [{"name": "plain", "sizes": ["3x4", "3x3", "5"], "files": [], "starts": null, "end": null, "closed": false, "leaper": null, "holes": null, "ladder": false, "time_limit": null, "repeats": 2}, {"name": "ends", "sizes": ["3x4"], "files": [], "starts": null, "end": [1, 0], "closed": false, "leaper": null, "holes": null, "ladder": false, "time_limit": null, "repeats": null}, {"name": "holes", "sizes": ["6"], "files": [], "starts": ["any"], "end": null, "closed": true, "leaper": null, "holes": {"density": [0.1], "boards": 2}, "ladder": false, "time_limit": null, "repeats": null}, {"name": "ladder", "sizes": ["3x7", "3x8", "3x9"], "files": [], "starts": null, "end": null, "closed": false, "leaper": null, "holes": null, "ladder": true, "time_limit": null, "repeats": null}], "time_limit": 2.0, "memory_limit": 5888, "warmup_limit": 10.0, "load_limit": 120.0, "repeats": 1, "seed": 0}, "solvers": [{"name": "warnsdorff", "backend": "warnsdorff", "knows": "Compiled. Moves sorted by unvisited neighbours, no pruning.", "specialist": false, "external": false}, {"name": "sat", "backend": "sat", "knows": "Native CaDiCaL. A colour count, lazy subtour cuts.", "specialist": false, "external": false}, {"name": "cpsat[model=positions]", "backend": "cpsat", "knows": "Native. The circuit model knows a colour count; positions does not.", "specialist": false, "external": false}, {"name": "mine", "backend": "", "knows": "A user''s Python function.", "specialist": false, "external": false}, {"name": "cmd", "backend": "", "knows": "An external command. Its time includes process start-up.", "specialist": false, "external": true}], "planned": 60, "jobs": 1, "version": "0.1.0", "commit": "f4cdc76ede4aef7c20a4e1579a9ebc8d2b8b01b2"}');
CREATE TABLE setups (
    id INTEGER PRIMARY KEY, solver TEXT, conditions TEXT, UNIQUE (solver, conditions));
INSERT INTO "setups" VALUES(1,'warnsdorff','{"code": {"function": "solvers.warnsdorff:find_tour", "solvers.core.cache": "590efaed86eeea0c", "solvers.core.certificate": "a2614e563a8cd700", "solvers.core.contract": "90cd9962b2ebf70d", "solvers.core.depthfirst": "2ebef8902cb2ce93", "solvers.core.graph": "0adfc0df8cbbb889", "solvers.core.grid": "d67cd173f514ee59", "solvers.core.jit": "3ba6114f2a200e26", "solvers.core.problem": "8ba4d0f0a743c9f6", "solvers.core.result": "bffb064029d3927f", "solvers.core.validator": "bf67f4dc8ea6db72", "solvers.warnsdorff": "e060f48c64d25521"}, "cpu": "AMD EPYC (cpu family 26, model 2)", "libraries": {"numba": "0.68.1", "numpy": "2.4.6", "platformdirs": "4.16.0", "python": "3.11.7"}, "options": {}}');
INSERT INTO "setups" VALUES(2,'sat','{"code": {"function": "solvers.sat:find_tour", "solvers.core.certificate": "a2614e563a8cd700", "solvers.core.circuit": "db41e14b4597b484", "solvers.core.colours": "9c76b7b7ce07b087", "solvers.core.contract": "90cd9962b2ebf70d", "solvers.core.grid": "d67cd173f514ee59", "solvers.core.native": "7c2fd976f35e5fe0", "solvers.core.problem": "8ba4d0f0a743c9f6", "solvers.core.result": "bffb064029d3927f", "solvers.core.validator": "bf67f4dc8ea6db72", "solvers.sat": "f31d02d6c02ffcb9"}, "cpu": "AMD EPYC (cpu family 26, model 2)", "libraries": {"numpy": "2.4.6", "python": "3.11.7", "python-sat": "1.9.dev27"}, "options": {}}');
INSERT INTO "setups" VALUES(3,'cpsat[model=positions]','{"code": {"function": "solvers.cpsat:find_tour", "solvers.core.certificate": "a2614e563a8cd700", "solvers.core.circuit": "db41e14b4597b484", "solvers.core.colours": "9c76b7b7ce07b087", "solvers.core.contract": "90cd9962b2ebf70d", "solvers.core.grid": "d67cd173f514ee59", "solvers.core.native": "7c2fd976f35e5fe0", "solvers.core.problem": "8ba4d0f0a743c9f6", "solvers.core.result": "bffb064029d3927f", "solvers.core.validator": "bf67f4dc8ea6db72", "solvers.cpsat": "5928d4c304df4051"}, "cpu": "AMD EPYC (cpu family 26, model 2)", "libraries": {"numpy": "2.4.6", "ortools": "9.15.6755", "python": "3.11.7"}, "options": {"model": "''positions''"}}');
INSERT INTO "setups" VALUES(4,'mine','{"code": {"function": "mine.py:find_tour", "mine.py": "745c59e1ae2fe3e3", "solvers.core.certificate": "a2614e563a8cd700", "solvers.core.contract": "90cd9962b2ebf70d", "solvers.core.grid": "d67cd173f514ee59", "solvers.core.problem": "8ba4d0f0a743c9f6", "solvers.core.result": "bffb064029d3927f", "solvers.core.validator": "bf67f4dc8ea6db72", "solvers.recursive": "8a7dc7238c0ac2a2"}, "cpu": "AMD EPYC (cpu family 26, model 2)", "libraries": {"numpy": "2.4.6", "python": "3.11.7"}, "options": {}}');
INSERT INTO "setups" VALUES(5,'cmd','{"code": {"sh": "f5adb8bf0100ed0f"}, "cpu": "AMD EPYC (cpu family 26, model 2)", "libraries": {"python": "3.11.7"}, "options": {"command": "[''sh'', ''-c'', ''echo no tour {rows} {cols}'']"}}');
CREATE TABLE tours (instance INTEGER PRIMARY KEY REFERENCES instances, solver TEXT, squares TEXT);
INSERT INTO "tours" VALUES(1,'warnsdorff','[[0,0],[1,2],[2,0],[0,1],[1,3],[2,1],[0,2],[2,3],[1,1],[0,3],[2,2],[1,0]]');
INSERT INTO "tours" VALUES(3,'warnsdorff','[[0,0],[1,2],[0,4],[2,3],[4,4],[3,2],[4,0],[2,1],[0,2],[1,4],[3,3],[4,1],[2,0],[0,1],[1,3],[3,4],[4,2],[3,0],[1,1],[0,3],[2,4],[4,3],[3,1],[1,0],[2,2]]');
INSERT INTO "tours" VALUES(4,'warnsdorff','[[0,0],[1,2],[2,0],[0,1],[1,3],[2,1],[0,2],[2,3],[1,1],[0,3],[2,2],[1,0]]');
INSERT INTO "tours" VALUES(6,'warnsdorff','[[0,0],[2,1],[0,2],[1,0],[3,1],[5,0],[4,2],[5,4],[3,5],[4,3],[5,5],[3,4],[1,5],[0,3],[1,1],[3,0],[5,1],[3,2],[5,3],[4,5],[2,4],[0,5],[1,3],[0,1],[2,0],[4,1],[3,3],[5,2],[4,4],[2,5],[0,4],[1,2]]');
INSERT INTO "tours" VALUES(7,'warnsdorff','[[0,0],[2,1],[1,3],[0,5],[2,6],[1,4],[0,6],[2,5],[0,4],[1,6],[2,4],[1,2],[2,0],[0,1],[2,2],[1,0],[0,2],[2,3],[1,1],[0,3],[1,5]]');
INSERT INTO "tours" VALUES(8,'warnsdorff','[[0,0],[2,1],[0,2],[1,0],[2,2],[1,4],[0,6],[2,7],[1,5],[0,7],[2,6],[0,5],[1,7],[2,5],[1,3],[0,1],[2,0],[1,2],[0,4],[1,6],[2,4],[0,3],[1,1],[2,3]]');
INSERT INTO "tours" VALUES(9,'warnsdorff','[[0,0],[2,1],[0,2],[1,0],[2,2],[1,4],[0,6],[1,8],[2,6],[0,7],[2,8],[1,6],[0,8],[2,7],[1,5],[0,3],[1,1],[2,3],[0,4],[1,2],[2,0],[0,1],[1,3],[2,5],[1,7],[0,5],[2,4]]');
COMMIT;
