CREATE TABLE content.kinds (
    name        text COLLATE "C" PRIMARY KEY,
    version     text   NOT NULL,
    definitions bigint NOT NULL
);

-- The body is text, not jsonb, so that it comes back as the bytes that its kind's version was made from.
CREATE TABLE content.definitions (
    kind text COLLATE "C" NOT NULL,
    id   text COLLATE "C" NOT NULL,
    body text             NOT NULL,
    PRIMARY KEY (kind, id)
);

CREATE TABLE content.templates (
    id   text COLLATE "C" PRIMARY KEY,
    data bytea
);
