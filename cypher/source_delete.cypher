MATCH (source:Source {name: $name})
DETACH DELETE source
