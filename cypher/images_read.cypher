// The Images that these keys name, with all of their keys and graphs.
UNWIND $keys AS key
MATCH (:ImageKey {key: key})-[:NAMES]->(image:Image)
WITH DISTINCT image
WITH image,
     [(name)-[:NAMES]->(image) | name.key] AS keys,
     [(graph)-[:DEPICTS]->(image) |
       [elementId(graph), graph.source, graph.key, graph.same_as, graph.digest, graph.inputs_digest]] AS graphs
RETURN collect([elementId(image), image.key, keys, graphs]) AS images
