-- An alias can be removed
-- depends: resolver_010_links

-- migrate: apply
-- A row with no code records the removal of its spelling's alias.
ALTER TABLE resolver.aliases ALTER ibge_code DROP NOT NULL;

-- migrate: rollback
