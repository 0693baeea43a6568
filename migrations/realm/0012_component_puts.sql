CREATE TABLE realm.component_puts (
    key_id bigint           NOT NULL REFERENCES realm.keys ON DELETE CASCADE,
    name   text COLLATE "C" NOT NULL,
    at     timestamptz      NOT NULL,
    PRIMARY KEY (key_id, name)
);
