CREATE COLLATION realm.nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);

CREATE TABLE realm.counters (
    name  text PRIMARY KEY,
    value bigint NOT NULL
);

-- A dump that is restored lands in another cluster or in new tables, so this gives it away.
CREATE FUNCTION realm.home() RETURNS bigint LANGUAGE sql
RETURN (pg_control_system()).system_identifier # 'realm.counters'::regclass::oid::bigint;

INSERT INTO realm.counters VALUES ('next_id', 10000000000), ('receipt_horizon', 0), ('erasure_horizon', 0),
    ('home', realm.home()), ('recovered_at', extract(epoch FROM now()) * 1000);

-- A database starts as its own accounts database.
WITH identity (value) AS (SELECT random(1, 9223372036854775807))
INSERT INTO realm.counters SELECT name, value FROM identity, unnest('{identity, accounts_identity}'::text[]) AS name;

CREATE TABLE realm.hosts (
    id         bigint PRIMARY KEY,
    name       text        NOT NULL,
    address    text        NOT NULL,
    population integer     NOT NULL,
    started_at timestamptz NOT NULL,
    lapses_at  timestamptz NOT NULL,
    ended      boolean     NOT NULL DEFAULT false
) WITH (fillfactor = 50);

CREATE TABLE realm.notices (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    host_id   bigint NOT NULL,
    kind      text   NOT NULL,
    key_id    bigint NOT NULL,
    epoch     bigint NOT NULL,
    reason    text   NOT NULL,
    parcel_id bigint NOT NULL
);
CREATE INDEX ON realm.notices (host_id, id);

-- Tables that saves update leave room in each page, so that an update touches no index.
CREATE TABLE realm.keys (
    id               bigint PRIMARY KEY,
    account_id       bigint  NOT NULL,
    host_id          bigint  NOT NULL,
    epoch            bigint  NOT NULL,
    version          bigint  NOT NULL,
    transfer_version bigint  NOT NULL,
    online_account   bigint UNIQUE DEFERRABLE,
    reserved_for     bigint  NOT NULL,
    reserved_until   timestamptz,
    item_count       integer NOT NULL,
    kind             text    NOT NULL,
    currencies       text[],
    amounts          bigint[] CHECK (0 <= ALL (amounts))
) WITH (fillfactor = 70);
CREATE INDEX ON realm.keys (host_id) WHERE host_id <> 0;

CREATE TABLE realm.receipts (
    id          uuid PRIMARY KEY,
    fingerprint bigint NOT NULL,
    answer      bytea
);

-- The holder has no foreign key: every write holds the lock on the holder's row, and
-- checking it again would slow each trade.
CREATE TABLE realm.items (
    id         bigint PRIMARY KEY,
    holder_id  bigint  NOT NULL,
    parent_id  bigint  NOT NULL,
    count      bigint  NOT NULL CHECK (count > 0),
    durability integer NOT NULL,
    slot       text COLLATE "C",
    definition text    NOT NULL,
    properties bytea,
    placement  real[],
    UNIQUE (holder_id, parent_id, slot) DEFERRABLE
) WITH (fillfactor = 80);

-- An account's components live here too, so the key has no foreign key.
CREATE TABLE realm.components (
    key_id  bigint           NOT NULL,
    name    text COLLATE "C" NOT NULL,
    version bigint           NOT NULL,
    is_json boolean          NOT NULL,
    data    bytea,
    PRIMARY KEY (key_id, name)
) WITH (fillfactor = 80);

CREATE TABLE realm.worlds (
    id   bigint PRIMARY KEY REFERENCES realm.keys ON DELETE CASCADE,
    name text NOT NULL
);

CREATE FUNCTION realm.fail_moved_row() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE serialization_failure USING MESSAGE = 'a row was changed by something that did not hold its key';
END $$;
