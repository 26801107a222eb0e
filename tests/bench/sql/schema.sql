-- A cast from text is not immutable, as a generated column needs, but every time here names its zone.
CREATE OR REPLACE FUNCTION moment(text) RETURNS timestamptz IMMUTABLE LANGUAGE sql RETURN $1::timestamptz;

DROP TABLE IF EXISTS events;
CREATE TABLE events (
  seq bigint GENERATED ALWAYS AS IDENTITY (CACHE 1000),  -- Orders the events of one moment.
  line jsonb COMPRESSION lz4 NOT NULL,
  time timestamptz GENERATED ALWAYS AS (moment(line ->> 'time')) STORED,
  source text GENERATED ALWAYS AS (line ->> 'source') STORED,
  deleted boolean GENERATED ALWAYS AS (line ->> 'type' = 'DELETED') STORED,
  kind text GENERATED ALWAYS AS (line #>> '{object,kind}') STORED,
  name text COLLATE "C" GENERATED ALWAYS AS (
    CASE line #>> '{object,kind}' WHEN 'Node' THEN '' ELSE coalesce(line #>> '{object,metadata,namespace}', 'default') || '/' END
    || (line #>> '{object,metadata,name}')
  ) STORED,
  provider_id text COLLATE "C" GENERATED ALWAYS AS (line #>> '{object,spec,providerID}') STORED
);
CREATE INDEX ON events (kind, name, time, seq);
CREATE INDEX ON events (provider_id, time, seq) WHERE kind = 'Node';
