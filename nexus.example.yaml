# Every setting of nexus, at its default. Copy this file to nexus.yaml, or name it with
# --config, and keep what you change.
#
# The environment overrides the file: persistence.save_workers is
# NEXUS_PERSISTENCE_SAVE_WORKERS. Durations need a unit: ms, s, m or h.

# Where the API listens. An address other than loopback needs tls or trusted_network.
listen: 127.0.0.1:7450

# Serve beyond loopback without TLS. API keys then cross the network in the clear.
trusted_network: false

# The server's certificate chain and private key, as PEM files. Set both or neither.
tls:
  cert_file: ""
  key_file: ""

# debug, info, warn or error.
log_level: info

persistence:
  # PostgreSQL 18, such as postgres://nexus@localhost/realm. `nexus serve` requires it.
  # NEXUS_PERSISTENCE_CONNECTION_STRING keeps a password out of this file.
  connection_string: ""

  # A database of accounts that several realms share. Unset, they are in the realm's own.
  account_connection_string: ""

  # How many batches of saves, and of loads, run at once (1 to 256). Each worker uses
  # one database connection.
  save_workers: 2
  load_workers: 2

  # How many ids are reserved in one trip to the database (1 to 1000000).
  id_block_size: 1000

  # How long a shutdown waits for queued work.
  drain_timeout: 30s

  # How long a resent operation is recognised as already done (at least 1m).
  receipt_retention: 24h

  # How long ledger entries are kept: 90 days. 0 keeps them for ever.
  ledger_retention: 2160h

  # How long the points of a character's history are kept: 30 days. 0 keeps them for ever.
  # A point that is older than ledger_retention can be compared, but not restored.
  history_retention: 720h

hosts:
  # How long a silent game server keeps its characters (at least 200ms). A shorter lease
  # frees players sooner after a crash; a longer one rides out longer stalls.
  lease: 15s

scenes:
  # The age at which a scene that is still pending or loading, or has failed, is removed
  # (at least 1s).
  load_timeout: 5m

characters:
  # How many characters one account may have (1 to 1000000).
  slots: 8

  # The length of a name (1 to 64), and whether it may contain spaces.
  name_min_length: 2
  name_max_length: 32
  name_spaces: true

  # Whether an account may have only one character online at a time.
  one_online: true
