-- NODE in pool.sql, where no two Nodes have had the same provider ID: one probe of an index.
SELECT name, deleted, line FROM events
WHERE kind = 'Node' AND provider_id = listed.id AND source = question.cluster AND time <= question.at
ORDER BY time DESC, seq DESC LIMIT 1
