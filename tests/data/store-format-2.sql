-- A store as format 2 writes it. Every later release must open it whole.
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE evidence (run INTEGER REFERENCES runs, kind TEXT, squares TEXT, PRIMARY KEY (run, kind));
INSERT INTO "evidence" VALUES(1,'tour','[1,0,3,2]');
INSERT INTO "evidence" VALUES(2,'tour','[[0,0],[1,2],[2,0],[0,1],[1,3],[2,1],[0,2],[2,3],[1,1],[0,3],[2,2],[1,0]]');
INSERT INTO "evidence" VALUES(3,'certificate','[[1,1]]');
CREATE TABLE instances (
        id INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT, group_name TEXT, board TEXT,
        position INTEGER, theorem INTEGER, details TEXT, problem TEXT);
INSERT INTO "instances" VALUES(1,'51e3435187681aed0a53','3x4 with 1 clue','sizes','3x4 with 1 clue',0,NULL,'{"board_key":"2b3f5291b696aec6fb0c","series":"","parameters":{"gap":0}}','{"rows":3,"cols":4,"clues":[[12,[1,0]]]}');
INSERT INTO "instances" VALUES(2,'eab84411285fe1f6e099','3x3','sizes','3x3',1,0,'{"board_key":"2486a778189b19b39b16","series":"","parameters":{"gap":1}}','{"rows":3,"cols":3}');
INSERT INTO "instances" VALUES(3,'3d683de217536c5ef58b','graph of 4 nodes and 4 edges, closed, from b','sizes','graph of 4 nodes and 4 edges, closed, from b',2,NULL,'{"board_key":"a284aa55ac650ef6323a","series":"","parameters":{"gap":2}}','{"nodes":4,"edges":[[0,1],[0,3],[1,2],[2,3]],"labels":["a","b","c","d"],"start":1,"closed":true}');
INSERT INTO "instances" VALUES(4,'d6bfb76ab165726cfd30','graph of 10 nodes and 15 edges, closed','sizes','graph of 10 nodes and 15 edges, closed',3,NULL,'{"board_key":"fbef636f74c6f5f01be5","series":"","parameters":{"gap":3},"has_tour":false,"grounds":"the Petersen graph"}','{"nodes":10,"edges":[[0,1],[0,4],[0,5],[1,2],[1,6],[2,3],[2,7],[3,4],[3,8],[4,9],[5,7],[5,8],[6,8],[6,9],[7,9]],"closed":true}');
CREATE TABLE machines (
        id INTEGER PRIMARY KEY, name TEXT, cpu TEXT, os TEXT, cores INTEGER, memory_mb INTEGER,
        UNIQUE (name, cpu, os, cores, memory_mb));
INSERT INTO "machines" VALUES(1,'5bce98f7','AMD EPYC (cpu family 26, model 2)','Linux 7.3.0 x86_64',2,24102);
CREATE TABLE runs (
        id INTEGER PRIMARY KEY, current INTEGER, session INTEGER REFERENCES sessions,
        machine INTEGER REFERENCES machines, setup INTEGER REFERENCES setups,
        instance INTEGER REFERENCES instances, repeat INTEGER, seed INTEGER, time_limit REAL,
        memory_limit INTEGER, jobs INTEGER, status TEXT, seconds REAL, cpu_seconds REAL,
        nodes INTEGER, peak_mb REAL, certified INTEGER, warmed_up INTEGER, message TEXT,
        details TEXT);
INSERT INTO "runs" VALUES(1,1,1,1,1,3,0,0,0.5,5888,1,'solved',4.11011999858601484447e-04,5.23639999999991889723e-04,12,0.1328125,0,1,'','{"search_seconds":0.0003809779998391605,"settled_by_check":false,"conflicts":7}');
INSERT INTO "runs" VALUES(2,1,1,1,1,1,0,0,0.5,5888,1,'solved',2.1458900005200121086e-04,2.77914000000004102197e-04,13,0.0,0,1,'','{"search_seconds":0.00019140499989589443,"settled_by_check":false,"conflicts":7}');
INSERT INTO "runs" VALUES(3,1,1,1,1,2,0,0,0.5,5888,1,'infeasible',1.76760001977527281269e-05,6.02799999999958924234e-05,NULL,0.0,1,1,'the board falls apart: no move joins a set of 1 to the other 8 squares','{"settled_by_check":true}');
CREATE TABLE sessions (id INTEGER PRIMARY KEY, started TEXT, format INTEGER, details TEXT);
INSERT INTO "sessions" VALUES(1,'2027-01-02T12:01:29+00:00',2,'{"name":"default","solvers":[{"name":"plain","backend":"","kind":"search","options":{},"external":false,"description":{"method":"","engine":"","model":"","tuning":"","seeded":true},"planned":4}],"groups":[{"name":"sizes","solvers":["plain"],"time_limit":0.5,"repeats":1,"ladder":false}],"time_limit":0.5,"memory_limit":5888,"planned":4,"jobs":1,"seed":0,"started":"2027-01-02T12:01:29+00:00","version":"0.1.0","commit":"5455eaaa928019be0ca737aa5955096a7e9c0191-modified","settings":{"name":"default","groups":[{"name":"sizes","sizes":["3"],"files":[],"starts":null,"end":null,"closed":false,"leaper":null,"holes":null,"ladder":false,"time_limit":null,"repeats":null}],"time_limit":0.5,"memory_limit":null,"warmup_limit":10.0,"load_limit":120.0,"repeats":1,"seed":0}}');
CREATE TABLE setups (
        id INTEGER PRIMARY KEY, solver TEXT, conditions TEXT, details TEXT,
        UNIQUE (solver, conditions));
INSERT INTO "setups" VALUES(1,'plain','{"code": {"function": "plain.py:find_tour", "plain.py": "a91ca89503bf4fa3", "solvers": "34e85730117d0792"}, "cpu": "AMD EPYC (cpu family 26, model 2)", "environment": {}, "files": {}, "libraries": {"python": "3.11.7"}, "options": {}, "unknown": ""}','{"name":"plain","backend":"","kind":"search","options":{},"external":false,"description":{"method":"","engine":"","model":"","tuning":"","seeded":true},"planned":4}');
COMMIT;
