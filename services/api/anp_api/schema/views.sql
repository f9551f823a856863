-- What operators see of notifications.

-- An address that is still in use, and still has something to hear, is tried again within this time.
CREATE OR REPLACE VIEW ops.unreached_addresses AS
SELECT address, error FROM api.unreached WHERE failed_at > now() - interval '10 minutes';
