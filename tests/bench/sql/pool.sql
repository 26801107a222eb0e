-- {"node": ready, ...} for the pool and time of question :id, or null if there was no such pool.
SELECT (
  SELECT (
    SELECT coalesce(json_object_agg(
      node.name, node.line @? '$.object.status.conditions[*] ? (@.type == "Ready" && @.status == "True")'
    ), '{}')
    FROM jsonb_array_elements_text(nullif(pool.spec -> 'providerIDList', 'null')) AS listed (id), LATERAL (NODE) AS node
    WHERE NOT node.deleted
  )
  FROM (
    SELECT deleted, line #> '{object,spec}' AS spec, split_part(name, '/', 1) || '/' || (line #>> '{object,spec,clusterName}') AS cluster
    FROM events WHERE kind = 'MachinePool' AND name = question.pool AND time <= question.at
    ORDER BY time DESC, seq DESC LIMIT 1
  ) AS pool
  WHERE NOT pool.deleted
)
FROM questions AS question WHERE question.id = :id;
