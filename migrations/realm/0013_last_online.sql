-- Neither column rewrites a row. Until its next claim, a character's epoch tells when it last logged in.
ALTER TABLE realm.keys ADD online_at timestamptz, ADD for_edit boolean NOT NULL DEFAULT false;

CREATE INDEX ON realm.worlds (name COLLATE "C");
