MATCH (source:Source)
RETURN source.name AS name, source.state AS state, source.inputs AS inputs, source.made_by AS made_by,
       source.unfinished AS unfinished
ORDER BY name
