// The nodes that MERGED_FROM edges may point to.
UNWIND $graphs AS node
MATCH (graph) WHERE elementId(graph) = node
RETURN graph.source AS source, graph.key AS key,
       [(graph)-[:HAS_OBJECT]->(object) | [object.id, object.label, elementId(object)]] AS objects
