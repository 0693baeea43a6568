ALTER TABLE realm.keys ADD property_bytes bigint NOT NULL DEFAULT 0;
UPDATE realm.keys SET property_bytes = bytes
FROM (SELECT holder_id, sum(octet_length(properties)) FROM realm.items WHERE properties <> '' GROUP BY holder_id) AS held (holder_id, bytes)
WHERE id = holder_id;
