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

-- migrate: rollback
