MATCH (source:Source {name: $name})
SET source.unfinished = [job IN source.unfinished WHERE job <> $job]
SET source.state = CASE
  WHEN size(source.unfinished) > 0 THEN 'incomplete'
  WHEN source.outdated THEN 'stale'
  ELSE 'complete'
END
