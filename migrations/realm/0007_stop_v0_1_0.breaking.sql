-- v0.1.0 can prune the ledger and history on one wrong reading of a clock, so it must not write beside later releases.
-- The mark in this file's name stops all but its `recover`, which would pass for an operator's own SQL. That would
-- declare a restored database fit while its ids may still be behind, so it is known here by a statement of its own.
CREATE FUNCTION realm.refuse_old_recover() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'this binary is too old for the database: run `nexus recover` with a release later than v0.1.0';
END $$;
CREATE TRIGGER needs_new_recover BEFORE UPDATE ON realm.counters
    WHEN (current_query() = 'UPDATE realm.counters SET value = greatest(value + 1, extract(epoch FROM now()) * 1000) WHERE name IN ($1, $2)')
    EXECUTE FUNCTION realm.refuse_old_recover();
