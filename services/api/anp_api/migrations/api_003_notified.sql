-- The troubles that each address has been told of
-- depends: runtime_001_shared

-- migrate: apply
CREATE TABLE api.notified (
    -- A digest, since the address itself holds a secret.
    address text NOT NULL,
    key text NOT NULL,
    gone_at timestamptz,
    PRIMARY KEY (address, key)
);

-- The addresses that refused their last message.
CREATE TABLE api.unreached (
    address text PRIMARY KEY,
    error text NOT NULL,
    failed_at timestamptz NOT NULL DEFAULT now()
);

-- migrate: rollback
