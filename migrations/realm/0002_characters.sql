CREATE TABLE realm.characters (
    id                      bigint PRIMARY KEY REFERENCES realm.keys ON DELETE CASCADE,
    account_id              bigint                    NOT NULL,
    slot                    integer                   NOT NULL,
    name                    text COLLATE realm.nocase NOT NULL,
    created_at              timestamptz               NOT NULL,
    deleted_at              timestamptz,
    level                   bigint                    NOT NULL,
    xp                      bigint                    NOT NULL,
    zone                    text                      NOT NULL,
    x                       double precision          NOT NULL,
    y                       double precision          NOT NULL,
    z                       double precision          NOT NULL,
    facing                  double precision          NOT NULL,
    stat_names              text[],
    stat_values             double precision[],
    look_choices            text[],
    look_values             bigint[],
    bone_names              text[],
    bone_values             double precision[],
    species                 text                      NOT NULL,
    humanoid                boolean                   NOT NULL,
    body_data               bytea,
    faction                 text                      NOT NULL,
    hardcore                boolean                   NOT NULL,
    primary_class           text                      NOT NULL,
    secondary_class         text                      NOT NULL,
    secondary_level         bigint                    NOT NULL,
    secondary_future_levels bigint                    NOT NULL,
    waypoint_zone           text                      NOT NULL,
    waypoint                double precision[],
    map_marker_zone         text                      NOT NULL,
    map_marker              double precision[],
    ethos_axes              text[],
    ethos_values            double precision[],
    background              text                      NOT NULL,
    background_note         text                      NOT NULL
) WITH (fillfactor = 70);
CREATE UNIQUE INDEX characters_name ON realm.characters (name) WHERE deleted_at IS NULL;
-- Racing creates pick the same free slot, so this is what holds an account to its cap.
CREATE UNIQUE INDEX characters_slot ON realm.characters (account_id, slot) WHERE deleted_at IS NULL;
CREATE INDEX ON realm.characters (account_id) WHERE deleted_at IS NOT NULL;
CREATE INDEX ON realm.characters (name, id) WHERE deleted_at IS NOT NULL;

CREATE TABLE realm.skill_groups (
    key_id           bigint           NOT NULL REFERENCES realm.keys ON DELETE CASCADE,
    name             text COLLATE "C" NOT NULL,
    xp               bigint           NOT NULL,
    earned_points    bigint           NOT NULL,
    available_points bigint           NOT NULL,
    skills           text[],
    PRIMARY KEY (key_id, name)
) WITH (fillfactor = 80);

CREATE TABLE realm.pets (
    key_id     bigint           NOT NULL REFERENCES realm.keys ON DELETE CASCADE,
    name       text COLLATE "C" NOT NULL,
    given_name text             NOT NULL,
    species    text             NOT NULL,
    level      bigint           NOT NULL,
    data       bytea,
    PRIMARY KEY (key_id, name)
) WITH (fillfactor = 80);

CREATE TABLE realm.ability_bars (
    key_id    bigint           NOT NULL REFERENCES realm.keys ON DELETE CASCADE,
    name      text COLLATE "C" NOT NULL,
    abilities text[],
    PRIMARY KEY (key_id, name)
) WITH (fillfactor = 80);

CREATE TABLE realm.unlocks (
    key_id bigint           NOT NULL REFERENCES realm.keys ON DELETE CASCADE,
    name   text COLLATE "C" NOT NULL,
    bits   bytea,
    PRIMARY KEY (key_id, name)
) WITH (fillfactor = 80);
