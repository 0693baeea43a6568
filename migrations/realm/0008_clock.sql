-- What PostgreSQL's clock has read, against the time for which nodes have served by their own monotonic clocks.
-- The origin is a reading less that time, so it stays the same until the clock jumps or every node is stopped.
-- A reading replaces all that have a later origin, so both columns rise together.
CREATE TABLE realm.clock (
    served interval    PRIMARY KEY,
    origin timestamptz NOT NULL
);

-- The time by the slowest clock that was seen in the last span of serving. The 5 s cover the wait for the next reading.
CREATE FUNCTION realm.trusted_now(span interval) RETURNS timestamptz LANGUAGE sql STABLE
RETURN least(now(), (
    SELECT (origin AT TIME ZONE 'UTC' + latest + interval '5 s') AT TIME ZONE 'UTC'
    FROM (SELECT max(served) FROM realm.clock) AS l (latest),
        LATERAL (SELECT origin FROM realm.clock WHERE served >= latest - span ORDER BY served LIMIT 1) AS slowest));

-- The clock may be wrong at this moment too, so a realm that has been played starts from when it last was.
INSERT INTO realm.clock SELECT '0', least(now(), played) FROM (SELECT greatest(
    (SELECT at FROM realm.ledger ORDER BY id DESC LIMIT 1), (SELECT at FROM realm.points ORDER BY id DESC LIMIT 1),
    (SELECT max(lapses_at) FROM realm.hosts))) AS p (played) WHERE played IS NOT NULL;

INSERT INTO realm.counters VALUES ('trusted_until', 0), ('last_erasure', 0);

-- Until now a clock that was ahead could leave the horizon in the future, where it expired every operation.
UPDATE realm.counters SET value = least(value, extract(epoch FROM greatest(now(), (SELECT at FROM realm.ledger ORDER BY id DESC LIMIT 1))) * 1000)
WHERE name = 'receipt_horizon';
