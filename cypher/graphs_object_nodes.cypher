// The nodes that MERGED_FROM edges may point to.
UNWIND $graphs AS node
MATCH (graph) WHERE elementId(graph) = node
WITH graph, [(graph)-[:HAS_OBJECT]->(object) | [object.id, object.label, elementId(object)]] AS objects
RETURN collect([graph.source, graph.key, objects]) AS graphs
