-- A restore must tell the mints and burns of earlier restores from the game's. It used to go by the reason, which is
-- free text. A constant default rewrites no row, so the ledger is read once and only restores' rows are written.
ALTER TABLE realm.ledger ADD by_restore boolean NOT NULL DEFAULT false;

-- No other session sees the trigger off: this transaction holds the table until it is on again.
ALTER TABLE realm.ledger DISABLE TRIGGER append_only;
UPDATE realm.ledger SET by_restore = true WHERE starts_with(reason, 'restore to point ');
ALTER TABLE realm.ledger ENABLE TRIGGER append_only;
