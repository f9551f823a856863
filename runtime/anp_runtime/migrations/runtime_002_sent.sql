-- A copy of what was published, so that the database alone knows what is still under way
-- depends: runtime_001_shared

-- migrate: apply
CREATE TABLE runtime.sent (LIKE runtime.outbox);
ALTER TABLE runtime.sent ENABLE ROW LEVEL SECURITY;

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{discovery,fetcher,parser,resolver,publisher,geocoder,api}'::text[] LOOP
        EXECUTE format($each$
            GRANT SELECT, INSERT, DELETE ON runtime.sent TO %2$I;
            CREATE POLICY %1$I ON runtime.sent TO %2$I USING (service = %1$L);
        $each$, name, 'anp_' || name);
    END LOOP;
END
$$;

-- migrate: rollback
