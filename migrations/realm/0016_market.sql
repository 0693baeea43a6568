-- Constant defaults rewrite no row.
ALTER TABLE realm.parcels
    ADD least_bid      bigint  NOT NULL DEFAULT 0,
    ADD bid_step       bigint  NOT NULL DEFAULT 0,
    ADD bid            bigint  NOT NULL DEFAULT 0,
    ADD bidder_id      bigint  NOT NULL DEFAULT 0,
    ADD fee_rate       integer NOT NULL DEFAULT 0,
    ADD definition     text    NOT NULL DEFAULT '',
    ADD count          bigint  NOT NULL DEFAULT 0,
    ADD sale_outcome   text    NOT NULL DEFAULT '',
    ADD sale_parcel_id bigint  NOT NULL DEFAULT 0,
    ADD sale_currency  text    NOT NULL DEFAULT '',
    ADD sale_amount    bigint  NOT NULL DEFAULT 0,
    ADD sale_fee       bigint  NOT NULL DEFAULT 0,
    ADD read           boolean NOT NULL DEFAULT false,
    ADD arrives_at     timestamptz;

UPDATE realm.parcels AS p SET (definition, count) = (
    SELECT definition, count FROM realm.items WHERE holder_id = p.id AND parent_id = 0 ORDER BY id + 0 LIMIT 1)
WHERE recipient_id = 0 AND EXISTS (SELECT FROM realm.items WHERE holder_id = p.id AND parent_id = 0);
UPDATE realm.parcels AS p SET (definition, count) = (k.currencies[1], k.amounts[1]) FROM realm.keys AS k
WHERE k.id = p.id AND recipient_id = 0 AND definition = '' AND k.currencies[1] <> price_currency;

CREATE INDEX ON realm.parcels (bidder_id, id) WHERE bidder_id <> 0;
CREATE INDEX ON realm.parcels (arrives_at) WHERE arrives_at IS NOT NULL;

-- A search walks one of these. The price is the buy-out, or else the highest bid, or else the least.
CREATE INDEX listings_by_end ON realm.parcels (expires_at, id) WHERE recipient_id = 0;
CREATE INDEX listings_by_label_and_end ON realm.parcels (label, expires_at, id) WHERE recipient_id = 0;
CREATE INDEX listings_by_definition_and_end ON realm.parcels (definition, expires_at, id) WHERE recipient_id = 0;
CREATE INDEX listings_by_price ON realm.parcels
    (price_currency, coalesce(nullif(price_amount, 0), greatest(bid, least_bid)), id) WHERE recipient_id = 0;
CREATE INDEX listings_by_label_and_price ON realm.parcels
    (label, price_currency, coalesce(nullif(price_amount, 0), greatest(bid, least_bid)), id) WHERE recipient_id = 0;
CREATE INDEX listings_by_definition_and_price ON realm.parcels
    (definition, price_currency, coalesce(nullif(price_amount, 0), greatest(bid, least_bid)), id) WHERE recipient_id = 0;
