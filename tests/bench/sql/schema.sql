-- A cast from text is not immutable, as a generated column needs, but every time here names its zone.
CREATE OR REPLACE FUNCTION moment(text) RETURNS timestamptz IMMUTABLE LANGUAGE sql RETURN $1::timestamptz;

-- What a name is unique in: a namespace, or for Karpenter's kinds a cluster.
CREATE OR REPLACE FUNCTION scope(line jsonb) RETURNS text IMMUTABLE LANGUAGE sql RETURN
  CASE line ->> 'source' WHEN 'management' THEN coalesce(line #>> '{object,metadata,namespace}', 'default') ELSE line ->> 'source' END;

DROP TABLE IF EXISTS events;
CREATE TABLE events (
  seq bigint GENERATED ALWAYS AS IDENTITY (CACHE 1000),  -- Orders the events of one moment.
  line jsonb COMPRESSION lz4 NOT NULL,
  time timestamptz GENERATED ALWAYS AS (moment(line ->> 'time')) STORED,
  source text GENERATED ALWAYS AS (line ->> 'source') STORED,
  deleted boolean GENERATED ALWAYS AS (line ->> 'type' = 'DELETED') STORED,
  kind text GENERATED ALWAYS AS (line #>> '{object,kind}') STORED,
  name text COLLATE "C" GENERATED ALWAYS AS (
    CASE line #>> '{object,kind}' WHEN 'Node' THEN '' ELSE scope(line) || '/' END || (line #>> '{object,metadata,name}')
  ) STORED,
  provider_id text COLLATE "C" GENERATED ALWAYS AS (
    coalesce(line #>> '{object,spec,providerID}', line #>> '{object,status,providerID}')
  ) STORED,
  -- The kind and name of the pool that a Machine or a NodeClaim is a member of. A MachinePool lists its members itself.
  owner text COLLATE "C" GENERATED ALWAYS AS (
    CASE line #>> '{object,kind}'
      WHEN 'NodeClaim' THEN 'NodePool/' || scope(line) || '/' || (line #>> '{object,metadata,labels,karpenter.sh/nodepool}')
      WHEN 'Machine' THEN coalesce(
        'MachineDeployment/' || scope(line) || '/' || (line #>> '{object,metadata,labels,cluster.x-k8s.io/deployment-name}'),
        'KubeadmControlPlane/' || scope(line) || '/' || (line #>> '{object,metadata,labels,cluster.x-k8s.io/control-plane-name}')
      )
    END
  ) STORED
);
CREATE INDEX ON events (kind, name, time, seq);
CREATE INDEX ON events (provider_id, time, seq) WHERE kind = 'Node';
CREATE INDEX ON events (owner, name, time, seq) INCLUDE (deleted, provider_id) WHERE owner IS NOT NULL;
