-- The archive of source bytes, and the downloads that wait
-- depends: runtime_001_shared

-- migrate: apply
CREATE TABLE fetcher.archive (
    import_id uuid PRIMARY KEY,
    name text NOT NULL,
    url text,
    sha256 text NOT NULL,
    size bigint NOT NULL,
    discovered_at timestamptz NOT NULL,
    fetched_at timestamptz NOT NULL
);

-- The data that each address served last, and its validators.
CREATE TABLE fetcher.addresses (
    url text PRIMARY KEY,
    sha256 text NOT NULL,
    size bigint NOT NULL,
    etag text,
    last_modified text
);

-- Downloads wait here and not in the queue, where a backfill would outlast the broker's patience
-- and keep local files waiting. One file of each kind has its turn at a time.
CREATE TABLE fetcher.waiting (
    import_id uuid PRIMARY KEY,
    kind text NOT NULL,
    discovered_at timestamptz NOT NULL,
    message text NOT NULL,
    called_at timestamptz
);
CREATE INDEX ON fetcher.waiting (kind, discovered_at);
CREATE UNIQUE INDEX ON fetcher.waiting (kind) WHERE called_at IS NOT NULL;

-- When any replica may next send each host a request.
CREATE TABLE fetcher.hosts (
    host text PRIMARY KEY,
    free_at timestamptz NOT NULL
);

CREATE VIEW ops.archive AS
SELECT import_id, name, url, sha256, size, discovered_at, fetched_at FROM fetcher.archive;

CREATE VIEW ops.downloads AS SELECT import_id, kind, discovered_at, called_at FROM fetcher.waiting;

-- migrate: rollback
