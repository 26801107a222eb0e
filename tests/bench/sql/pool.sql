-- {"node": ready, ...} for the pool and time of question :id, or null if there was no such pool.
SELECT (
  SELECT (
    SELECT coalesce(json_object_agg(
      node.name, node.line @? '$.object.status.conditions[*] ? (@.type == "Ready" && @.status == "True")'
    ), '{}')
    FROM (
      -- Each step is one probe of an index, which skips to the next Machine or NodeClaim and to its version of that time.
      WITH RECURSIVE member (name, deleted, provider_id) AS (
        SELECT '~' COLLATE "C", true, '' COLLATE "C" WHERE question.kind <> 'MachinePool'
        UNION ALL
        SELECT next.* FROM member, LATERAL (
          SELECT name, deleted, provider_id FROM events
          WHERE owner = question.kind || '/' || question.name AND name < member.name AND time <= question.at
          ORDER BY name DESC, time DESC, seq DESC LIMIT 1
        ) AS next
      )
      SELECT provider_id FROM member WHERE NOT deleted
      UNION ALL
      SELECT jsonb_array_elements_text(nullif(pool.provider_ids, 'null'))
    ) AS listed (id), LATERAL (NODE) AS node
    WHERE NOT node.deleted
  )
  FROM (
    SELECT deleted, CASE kind WHEN 'MachinePool' THEN line #> '{object,spec,providerIDList}' END AS provider_ids,
      kind = 'KubeadmControlPlane' AND line #> '{object,metadata,labels,cluster.x-k8s.io/cluster-name}' IS NULL AS unclaimed
    FROM events WHERE kind = question.kind AND name = question.name AND time <= question.at
    ORDER BY time DESC, seq DESC LIMIT 1
  ) AS pool
  WHERE NOT pool.deleted AND NOT pool.unclaimed
)
FROM questions AS question WHERE question.id = :id;
