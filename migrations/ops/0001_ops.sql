CREATE COLLATION ops.nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);

CREATE TABLE ops.api_keys (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text COLLATE ops.nocase NOT NULL UNIQUE,
    hash       bytea                   NOT NULL UNIQUE,
    scopes     text[]                  NOT NULL,
    created_at timestamptz             NOT NULL,
    revoked_at timestamptz
);

CREATE TABLE ops.sessions (
    hash       bytea PRIMARY KEY,
    account_id bigint      NOT NULL,
    credential bytea,
    expires_at timestamptz NOT NULL
);

CREATE TABLE ops.audit (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz             NOT NULL,
    actor   text COLLATE ops.nocase NOT NULL,
    channel text                    NOT NULL,
    action  text COLLATE ops.nocase NOT NULL,
    target  text COLLATE ops.nocase NOT NULL,
    key_id  bigint                  NOT NULL,
    outcome text                    NOT NULL,
    details jsonb
);
CREATE INDEX ON ops.audit (actor, id);
CREATE INDEX ON ops.audit (action, id);
CREATE INDEX ON ops.audit (actor, action, id);
CREATE INDEX ON ops.audit (target, id);
CREATE INDEX ON ops.audit (key_id, id) WHERE key_id <> 0;

CREATE TABLE ops.settings (
    name  text PRIMARY KEY,
    value text NOT NULL
);

CREATE TABLE ops.nodes (
    id          text PRIMARY KEY,
    report      bytea       NOT NULL,
    reported_at timestamptz NOT NULL
) WITH (fillfactor = 50);
