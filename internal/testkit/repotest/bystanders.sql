-- Two accounts, each with a living and a deleted character, and one of everything that a character can have.
DO $$
DECLARE
    owner bigint;
    id    bigint;
BEGIN
    FOR n IN 1..2 LOOP
        UPDATE realm.counters SET value = value + 10 WHERE name = 'next_id' RETURNING OLD.value INTO id;
        INSERT INTO account.accounts AS a (username, email, scheme, role, created_at)
        VALUES ('zz-bystander' || n, 'zz-bystander' || n || '@example.com', '', 'Player', now()) RETURNING a.id INTO owner;
        INSERT INTO account.wallets VALUES (owner, '{shells}', '{7}', '{parasol}');
        INSERT INTO account.suspensions (account_id, starts_at, ends_at, reason, imposed_by)
        VALUES (owner, now() - interval '9 days', now() - interval '8 days', 'loitering', 'nobody');

        INSERT INTO realm.keys (id, account_id, host_id, epoch, version, transfer_version, reserved_for, item_count, data_bytes, kind, currencies, amounts)
        SELECT id + step, CASE WHEN step < 2 THEN owner ELSE 0 END, 0, 0, 0, 0, 0, (step = 0)::int, 2 * (step = 0)::int, kind, '{shells}', '{7}'
        FROM (VALUES (0, 'character'), (1, 'deleted character'), (2, 'guild'), (3, 'plot'), (4, 'parcel')) AS k (step, kind);
        INSERT INTO realm.characters (id, account_id, slot, name, created_at, deleted_at, level, xp, zone, x, y, z, facing, species, humanoid,
            faction, hardcore, primary_class, secondary_class, secondary_level, secondary_future_levels, waypoint_zone, map_marker_zone, background, background_note)
        SELECT id + step, owner, step, 'Zzbystander' || n || step, now(), CASE step WHEN 1 THEN now() END, 7, 7, 'beach', 7, 7, 7, 7, '', false,
            '', false, '', '', 0, 0, '', '', '', ''
        FROM generate_series(0, 1) AS step;
        INSERT INTO realm.guilds VALUES (id + 2, 'Zzbystanders' || n);
        INSERT INTO realm.guild_members VALUES (id, id + 2, 'onlooker');
        INSERT INTO realm.plots VALUES (id + 3, 'zz/' || n, id);
        INSERT INTO realm.parcels VALUES (id + 4, 'SETTLED', 0, id, 'postcard', 'wish you were here', '', 0, now(), NULL);
        INSERT INTO realm.items (id, holder_id, parent_id, count, durability, slot, definition) VALUES (id + 5, id, 0, 7, 7, 'hand', 'towel');
        INSERT INTO realm.components VALUES (id, 'tan', 1, true, '7');
        INSERT INTO realm.index_entries (key_id, name, text) VALUES (id, 'zz-club', 'idlers');
        INSERT INTO realm.skill_groups VALUES (id, 'idling', 7, 7, 7, '{dozing}');
        INSERT INTO realm.pets VALUES (id, 'crab', 'Pinch', 'crab', 7, NULL);
        INSERT INTO realm.ability_bars VALUES (id, 'main', '{doze}');
        INSERT INTO realm.unlocks VALUES (id, 'beaches', '\x07');
        INSERT INTO realm.ledger (at, operation, source_id, target_id, item_id, amount, kind, asset, reason)
        VALUES (now(), uuidv7(), 0, id, id + 5, 7, 'item', 'towel', 'washed up');
        INSERT INTO realm.points (character_id, at, epoch, ledger_mark, level, operation, items, cause, name, data)
        VALUES (id, now(), 0, 0, 7, uuidv7(), 0, 'logout', 'Zzbystander' || n || 0, '');
    END LOOP;
END $$;

-- What their rows held. Columns that are added later do not count.
CREATE SCHEMA bystanders;
CREATE TABLE bystanders.rows (tab text, content jsonb);
DO $$
DECLARE
    tab text;
BEGIN
    FOR tab IN SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
        WHERE schemaname IN ('account', 'realm') AND tablename NOT IN ('migrations', 'counters', 'secrets') LOOP
        EXECUTE format('INSERT INTO bystanders.rows SELECT %L, to_jsonb(t) FROM %s AS t', tab, tab);
    END LOOP;
END $$;

-- For a test's own statements: whether an account, key or item is a bystander's.
CREATE FUNCTION bystander(id bigint) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN id IN (1, 2) OR id BETWEEN 10000000000 AND 10000000019;

CREATE FUNCTION bystanders.harmed() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    each_table text;
BEGIN
    FOR each_table IN SELECT DISTINCT tab FROM bystanders.rows LOOP
        RETURN QUERY EXECUTE format('SELECT tab || '' '' || content FROM bystanders.rows WHERE tab = %L
            AND NOT EXISTS (SELECT FROM %s AS t WHERE to_jsonb(t) @> content)', each_table, each_table);
    END LOOP;
END $$;
