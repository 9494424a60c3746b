PRAGMA auto_vacuum = FULL;
PRAGMA application_id = 1398236008;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    incident INTEGER NOT NULL REFERENCES incidents ON DELETE CASCADE,
    state TEXT NOT NULL,
    UNIQUE (incident, state)
);
INSERT INTO "events" VALUES(1,1,'raised');
INSERT INTO "events" VALUES(2,1,'cleared');
INSERT INTO "events" VALUES(3,2,'raised');
CREATE TABLE incidents (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice, as retention tells age by it
    id TEXT NOT NULL UNIQUE,
    sort INTEGER NOT NULL,
    level TEXT NOT NULL,
    time REAL NOT NULL,
    served INTEGER NOT NULL,          -- by `serve`, which answers for it until it is cleared
    open INTEGER NOT NULL DEFAULT 1,  -- `cleared IS NULL`, small enough for an index
    aged INTEGER NOT NULL DEFAULT 0,  -- past its time, and kept only to train on
    acknowledged_at REAL,
    acknowledged_by TEXT,
    verdict TEXT,
    raised TEXT NOT NULL,             -- the event's line
    cleared TEXT,
    -- Retention leaves these alone.
    pending INTEGER AS (open OR served AND level = 'S3' AND acknowledged_at IS NULL)
);
INSERT INTO "incidents" VALUES(1,'88659be7fa6c5ca080bed724fb87ece9',1,'S2',1800000001.0,1,0,0,1800000003.0,'ann','false','{"id": "88659be7fa6c5ca080bed724fb87ece9", "state": "raised", "camera": "hall", "track": 1, "kind": "wave", "level": "S2", "t": 1, "time": "2027-01-15T08:00:01.000Z", "score": 0.5, "evidence": {"action": "wave", "for_s": 1.0}}','{"id": "88659be7fa6c5ca080bed724fb87ece9", "state": "cleared", "camera": "hall", "track": 1, "kind": "wave", "level": "S2", "t": 6, "time": "2027-01-15T08:00:06.000Z", "score": 0.5, "evidence": {"reason": "it stopped", "lasted_s": 5}}');
INSERT INTO "incidents" VALUES(2,'a368c8f6a5705e559e0faff719a6a0e0',2,'S3',1800000002.0,1,1,0,NULL,NULL,NULL,'{"id": "a368c8f6a5705e559e0faff719a6a0e0", "state": "raised", "camera": "hall", "track": 1, "kind": "wave", "level": "S3", "t": 2, "time": "2027-01-15T08:00:02.000Z", "score": 0.5, "evidence": {"action": "wave", "for_s": 1.0}}',NULL);
CREATE TABLE journal (number INTEGER PRIMARY KEY, time REAL NOT NULL, text TEXT NOT NULL);
INSERT INTO "journal" VALUES(1,1800000000.0,'started');
CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "memos" VALUES('armed','{"night": true}');
INSERT INTO "memos" VALUES('age','{"lived": 0, "wall": 1800000009.0, "marks": [[0, 0], [0, 2]]}');
CREATE TABLE sorts (
    number INTEGER PRIMARY KEY,
    camera TEXT NOT NULL,
    kind TEXT NOT NULL,
    level TEXT NOT NULL,
    incidents INTEGER NOT NULL DEFAULT 0,
    UNIQUE (camera, kind, level)
);
INSERT INTO "sorts" VALUES(1,'hall','wave','S2',1);
INSERT INTO "sorts" VALUES(2,'hall','wave','S3',1);
CREATE INDEX incidents_in_order
    ON incidents (number, sort, time, open, verdict, acknowledged_at);
CREATE INDEX incidents_by_level
    ON incidents (level, time, sort, open, verdict, acknowledged_at);
CREATE INDEX incidents_pending ON incidents (number) WHERE pending;
CREATE INDEX incidents_marked ON incidents (number) WHERE verdict IS NOT NULL;
CREATE INDEX incidents_ageing
    ON incidents (number) WHERE NOT pending AND (verdict IS NULL OR NOT aged);
CREATE TRIGGER incident_added AFTER INSERT ON incidents BEGIN
    UPDATE sorts SET incidents = incidents + 1 WHERE number = new.sort;
END;
CREATE TRIGGER incident_deleted AFTER DELETE ON incidents BEGIN
    UPDATE sorts SET incidents = incidents - 1 WHERE number = old.sort;
    DELETE FROM sorts WHERE number = old.sort AND incidents = 0;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('incidents',2);
COMMIT;
