// An alignment that is still running stays incomplete, and turns stale when it finishes.
MATCH (source:Source)
WHERE source.name IN $names AND NOT source.outdated
SET source.outdated = true,
    source.state = CASE source.state WHEN 'complete' THEN 'stale' ELSE source.state END
