-- A rejected row names its column at fault, and the row that it repeats
-- depends: publisher_008_outlets

-- migrate: apply
-- The rows that are stored already get neither until their file is read again.
ALTER TABLE publisher.quarantine ADD "column" text, ADD repeats_row bigint;

-- migrate: rollback
