-- The host has no foreign key: ending a host must not wait for its scenes, which no lookup
-- shows once it is gone. Population is in no index, so that a pulse touches none.
CREATE TABLE realm.scenes (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    character_id bigint           NOT NULL,
    party_id     bigint           NOT NULL,
    host_id      bigint           NOT NULL,
    handle       bigint           NOT NULL,
    created_at   timestamptz      NOT NULL DEFAULT now(),
    difficulty   integer          NOT NULL,
    population   integer          NOT NULL CHECK (population >= 0),
    private      boolean          NOT NULL,
    world        text COLLATE "C" NOT NULL,
    name         text COLLATE "C" NOT NULL,
    type         text COLLATE "C" NOT NULL,
    status       text             NOT NULL CHECK (status IN ('PENDING', 'LOADING', 'READY', 'FAILED'))
) WITH (fillfactor = 70);
CREATE INDEX ON realm.scenes (world, id);
CREATE INDEX ON realm.scenes (world, name, id);
CREATE INDEX ON realm.scenes (world, name, type, difficulty, id) WHERE NOT private;
CREATE INDEX ON realm.scenes (world, name, type) WHERE status <> 'READY';
CREATE INDEX ON realm.scenes (id) WHERE status = 'PENDING';
CREATE INDEX ON realm.scenes (party_id) WHERE party_id <> 0;
CREATE INDEX ON realm.scenes (host_id);

CREATE TABLE realm.scene_members (
    character_id bigint NOT NULL,
    scene_id     bigint NOT NULL REFERENCES realm.scenes ON DELETE CASCADE,
    PRIMARY KEY (character_id, scene_id)
);
CREATE INDEX ON realm.scene_members (scene_id);
