-- Key rows are written last in a transaction, so references to them are checked at its end.
CREATE TABLE realm.guilds (
    id   bigint PRIMARY KEY REFERENCES realm.keys ON DELETE CASCADE INITIALLY DEFERRED,
    name text COLLATE realm.nocase NOT NULL UNIQUE
);

CREATE TABLE realm.guild_members (
    character_id bigint PRIMARY KEY REFERENCES realm.keys ON DELETE CASCADE,
    guild_id     bigint NOT NULL REFERENCES realm.guilds ON DELETE CASCADE,
    rank         text   NOT NULL
);
CREATE INDEX ON realm.guild_members (guild_id);

CREATE TABLE realm.plots (
    id       bigint PRIMARY KEY REFERENCES realm.keys ON DELETE CASCADE INITIALLY DEFERRED,
    address  text COLLATE "C" NOT NULL UNIQUE,
    owner_id bigint           NOT NULL REFERENCES realm.keys
);
CREATE INDEX ON realm.plots (owner_id, id);

CREATE TABLE realm.parcels (
    id             bigint PRIMARY KEY REFERENCES realm.keys ON DELETE CASCADE,
    status         text        NOT NULL,
    sender_id      bigint      NOT NULL,
    recipient_id   bigint      NOT NULL,
    label          text        NOT NULL,
    message        text        NOT NULL,
    price_currency text        NOT NULL,
    price_amount   bigint      NOT NULL,
    sent_at        timestamptz NOT NULL,
    expires_at     timestamptz
);
CREATE INDEX ON realm.parcels (recipient_id, id);
CREATE INDEX ON realm.parcels (label, id) WHERE recipient_id = 0;
CREATE INDEX ON realm.parcels (sender_id, id) WHERE expires_at IS NOT NULL;
CREATE INDEX ON realm.parcels (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE realm.ledger (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at         timestamptz NOT NULL,
    operation  uuid        NOT NULL,
    source_id  bigint      NOT NULL,
    target_id  bigint      NOT NULL,
    item_id    bigint,
    into_id    bigint,
    amount     bigint      NOT NULL,
    kind       text        NOT NULL,
    asset      text        NOT NULL,
    reason     text        NOT NULL
);
CREATE INDEX ON realm.ledger (source_id, id);
CREATE INDEX ON realm.ledger (target_id, id);
CREATE INDEX ON realm.ledger (item_id) WHERE item_id IS NOT NULL;
CREATE INDEX ON realm.ledger (into_id) WHERE into_id IS NOT NULL;

CREATE FUNCTION realm.refuse_ledger_edit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the ledger is append-only';
END $$;
CREATE TRIGGER never_emptied BEFORE TRUNCATE ON realm.ledger
    FOR EACH STATEMENT EXECUTE FUNCTION realm.refuse_ledger_edit();
-- A reason is free text, so erasing a person may blank it.
CREATE TRIGGER append_only BEFORE UPDATE ON realm.ledger
    FOR EACH ROW WHEN (NEW.reason <> '' OR to_jsonb(NEW) - 'reason' <> to_jsonb(OLD) - 'reason')
    EXECUTE FUNCTION realm.refuse_ledger_edit();
