-- Rows stay, so that every realm learns of each, and again after it has been restored.
CREATE TABLE account.erasures (
    account_id bigint PRIMARY KEY,
    at         timestamptz NOT NULL UNIQUE
);
