-- SPDX-License-Identifier: GPL-2.0-or-later
-- The database of `data convert --to-sqlite`. Columns may be added, but none is ever removed.

-- A failed conversion discards the file, so nothing need be rolled back.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA user_version = 1;
BEGIN;

CREATE TABLE recording (
	key TEXT PRIMARY KEY,
	value TEXT
);

CREATE TABLE events (
	id INTEGER PRIMARY KEY,
	name TEXT NOT NULL
);

-- A thread has a row for each name that it had.
CREATE TABLE threads (
	id INTEGER PRIMARY KEY,
	pid INTEGER NOT NULL,
	tid INTEGER NOT NULL,
	comm TEXT NOT NULL
);

CREATE TABLE binaries (
	id INTEGER PRIMARY KEY,
	name TEXT NOT NULL,
	path TEXT NOT NULL,
	build_id TEXT
);

-- An address has a row for its symbol, and one for each function that was inlined there.
CREATE TABLE frames (
	id INTEGER PRIMARY KEY,
	binary_id INTEGER REFERENCES binaries,
	address INTEGER NOT NULL,
	symbol TEXT,
	function TEXT,
	file TEXT,
	line INTEGER,
	is_inlined INTEGER NOT NULL,
	is_kernel INTEGER NOT NULL
);

-- A stack is its innermost frame, and the stack that called that.
CREATE TABLE stacks (
	id INTEGER PRIMARY KEY,
	caller_id INTEGER REFERENCES stacks,
	frame_id INTEGER NOT NULL REFERENCES frames
);

CREATE TABLE samples (
	id INTEGER PRIMARY KEY,
	event_id INTEGER NOT NULL REFERENCES events,
	thread_id INTEGER NOT NULL REFERENCES threads,
	stack_id INTEGER NOT NULL REFERENCES stacks,
	period INTEGER NOT NULL,
	time INTEGER,
	cpu INTEGER,
	ip INTEGER,
	data_address INTEGER,
	weight INTEGER,
	-- A JSON object.
	fields TEXT
);

CREATE VIEW named_samples AS
SELECT samples.id, events.name AS event, time, cpu, pid, tid, comm, period,
	binaries.name AS dso, symbol, stack_id, fields
FROM samples
JOIN events ON events.id = event_id
JOIN threads ON threads.id = thread_id
JOIN stacks ON stacks.id = stack_id
JOIN frames ON frames.id = frame_id
LEFT JOIN binaries ON binaries.id = binary_id;

-- Every frame of every stack that was sampled; the innermost has depth 0.
CREATE VIEW stack_frames AS
WITH RECURSIVE walk (stack_id, depth, frame_id, caller_id) AS (
	SELECT id, 0, frame_id, caller_id FROM stacks WHERE id IN (SELECT stack_id FROM samples)
	UNION ALL
	SELECT stack_id, depth + 1, stacks.frame_id, stacks.caller_id
	FROM walk JOIN stacks ON stacks.id = walk.caller_id
)
SELECT stack_id, depth, binaries.name AS dso, function, file, line, is_inlined
FROM walk
JOIN frames ON frames.id = frame_id
LEFT JOIN binaries ON binaries.id = binary_id;
