// The graphs that have no vector yet, or one from another model or from other contents.
MATCH (graph:SceneGraph {source: $source})
WHERE coalesce(graph[$stamp], '') <> $fingerprint + graph.digest
RETURN elementId(graph) AS node, graph.key AS key, graph.digest AS digest,
       graph.object_count + graph.relation_count AS weight
ORDER BY key
