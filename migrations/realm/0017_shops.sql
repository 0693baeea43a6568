-- Rows stay for good, even when an account is erased. So they hold only digests, and name no key, time or operation.
CREATE TABLE realm.orders (
    id          uuid   PRIMARY KEY,
    fingerprint bigint NOT NULL
);

INSERT INTO realm.counters VALUES ('last_pruned_entry', 0);
