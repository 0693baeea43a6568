ALTER TABLE account.lineages ADD heartbeat bigint NOT NULL DEFAULT 0;
