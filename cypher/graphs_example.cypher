// Any one graph of these sources.
MATCH (graph:SceneGraph)
WHERE graph.source IN $sources
RETURN graph.source AS source, graph.key AS key
LIMIT 1
