-- Unlike receipts these are never pruned, since any purchase may be replayed.
CREATE TABLE realm.grants (
    operation uuid PRIMARY KEY,
    refusal   bytea
);
