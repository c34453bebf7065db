// A source gets a new revision whenever a write to it finishes.
MATCH (source:Source)
RETURN source.name AS name, source.revision AS revision, source.state = 'incomplete' AS is_incomplete
ORDER BY name
