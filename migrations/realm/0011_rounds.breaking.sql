ALTER TABLE realm.hosts ADD uses_rounds boolean NOT NULL DEFAULT false;

-- Apart from realm.hosts, so that a pulse never waits for a round.
CREATE TABLE realm.cursors (
    host_id        bigint PRIMARY KEY REFERENCES realm.hosts ON DELETE CASCADE,
    count          bigint NOT NULL,
    nonce          bigint NOT NULL,
    previous_nonce bigint NOT NULL,
    fingerprint    bigint NOT NULL,
    -- Every round replaces it, so compressing it would be wasted.
    reply          bytea STORAGE EXTERNAL
) WITH (fillfactor = 10, toast_tuple_target = 8160);

CREATE TABLE realm.staged_saves (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    host_id bigint NOT NULL REFERENCES realm.cursors ON DELETE CASCADE,
    key_id  bigint NOT NULL,
    epoch   bigint NOT NULL,
    save    bytea STORAGE EXTERNAL
);
CREATE INDEX ON realm.staged_saves (host_id);

-- No foreign key: checking it would make a claim wait for the host's row.
CREATE TABLE realm.lapsed_claims (
    host_id bigint NOT NULL,
    key_id  bigint NOT NULL,
    epoch   bigint NOT NULL,
    PRIMARY KEY (host_id, key_id, epoch)
);
