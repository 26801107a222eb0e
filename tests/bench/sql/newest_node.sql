-- NODE in pool.sql, where Nodes may share a provider ID: the newest of those that exist stands for it.
SELECT * FROM (
  SELECT DISTINCT ON (name) name, deleted, line FROM events
  WHERE kind = 'Node' AND provider_id = listed.id AND source = question.cluster AND time <= question.at
  ORDER BY name, time DESC, seq DESC
) AS versions
WHERE NOT deleted ORDER BY line #>> '{object,metadata,creationTimestamp}' DESC NULLS LAST, name DESC LIMIT 1
