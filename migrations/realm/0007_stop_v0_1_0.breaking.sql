-- v0.1.0 can prune the ledger and history on one wrong reading of a clock, so it must not write beside later releases.
-- The mark in this file's name does all the work: see Breaking in this package.
SELECT;
