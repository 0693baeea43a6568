ALTER TABLE realm.keys ADD data_bytes bigint NOT NULL DEFAULT 0;
UPDATE realm.keys SET data_bytes = bytes
FROM (
    SELECT key_id, sum(bytes) FROM (
        SELECT holder_id, octet_length(properties) FROM realm.items
        UNION ALL SELECT key_id, octet_length(data) FROM realm.components
        UNION ALL SELECT key_id, octet_length(data) FROM realm.pets
        UNION ALL SELECT key_id, octet_length(bits) FROM realm.unlocks) AS each (key_id, bytes)
    WHERE bytes > 0 GROUP BY key_id) AS held (key_id, bytes)
WHERE id = key_id;
