-- Realms follow erasures by number, since a clock that was wrong would put them out of order.
ALTER TABLE account.erasures ADD number bigint GENERATED ALWAYS AS IDENTITY UNIQUE;
