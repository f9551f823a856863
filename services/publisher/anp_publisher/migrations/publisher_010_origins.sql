-- Where a local file came from, so that a mended copy can be told from another file of the same name
-- depends: publisher_008_outlets

-- migrate: apply
ALTER TABLE publisher.imports ADD origin text;

-- migrate: rollback
