-- Each row is one host's copy of a message. There are no foreign keys, since checking them would lock the recipient.
CREATE TABLE realm.messages (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    host_id      bigint NOT NULL,
    character_id bigint NOT NULL,
    guild_id     bigint NOT NULL,
    sender_id    bigint NOT NULL,
    topic        text   NOT NULL,
    data         bytea
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
CREATE INDEX ON realm.messages (host_id, id);
CREATE INDEX ON realm.messages (character_id, host_id) WHERE character_id <> 0;

CREATE TABLE realm.subscriptions (
    host_id bigint           NOT NULL,
    topic   text COLLATE "C" NOT NULL,
    PRIMARY KEY (host_id, topic)
);
CREATE INDEX ON realm.subscriptions (topic);
