-- The outbox of purchases that realms in other databases are to deliver. Rows stay, so that a restored realm can replay them.
CREATE TABLE account.purchases (
    operation    uuid PRIMARY KEY,
    account_id   bigint NOT NULL,
    realm_id     bigint NOT NULL,
    parcel_id    bigint NOT NULL,
    delivered_in bigint NOT NULL,
    request      bytea  NOT NULL,
    refusal      bytea
);
CREATE INDEX ON account.purchases (realm_id, delivered_in, operation) WHERE refusal IS NULL;
CREATE INDEX ON account.purchases (account_id);

CREATE TABLE account.lineages (
    realm_id     bigint PRIMARY KEY,
    recovered_at bigint NOT NULL,
    database_oid bigint NOT NULL
);
