-- The console's sessions, so that signing out ends one on every replica
-- depends: runtime_001_shared

-- migrate: apply
CREATE TABLE api.sessions (
    token_sha256 bytea PRIMARY KEY,
    key_id text NOT NULL,  -- of the key that signed its cookie, which changes with the password
    expires_at timestamptz NOT NULL,
    unsent jsonb  -- a form that was sent before this sign-in, until its page has shown it again
);

-- migrate: rollback
