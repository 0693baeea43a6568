INSERT INTO realm.counters VALUES ('ledger_horizon', 0);

-- It refers to the character's row and not its key's, whose lock a logout would have to wait for.
CREATE TABLE realm.points (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    character_id bigint      NOT NULL REFERENCES realm.characters ON DELETE CASCADE,
    at           timestamptz NOT NULL,
    epoch        bigint      NOT NULL,
    ledger_mark  bigint      NOT NULL,
    level        bigint      NOT NULL,
    operation    uuid        NOT NULL,
    items        integer     NOT NULL,
    cause        text        NOT NULL,
    name         text        NOT NULL,
    data         bytea,
    UNIQUE (character_id, epoch, operation)
);
CREATE INDEX ON realm.points (character_id, id);

-- A row outlives its character, so that erasing one does not let its file in again.
CREATE TABLE realm.imports (
    id           uuid PRIMARY KEY,
    character_id bigint      NOT NULL,
    at           timestamptz NOT NULL
);

-- LZ4 is several times faster than the default, but PostgreSQL can be built without it.
DO $$ BEGIN
    ALTER TABLE realm.components ALTER data SET COMPRESSION lz4;
    ALTER TABLE realm.points ALTER data SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
END $$;
