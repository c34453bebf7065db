// After Images were joined or parted, point graphs and their captions at the Image that their key now names.
UNWIND $graphs AS node
MATCH (graph)-[old:DEPICTS]->() WHERE elementId(graph) = node
MATCH (:ImageKey {key: graph.key})-[:NAMES]->(image)
DELETE old
CREATE (graph)-[:DEPICTS]->(image)
WITH graph, image
MATCH (graph)-[:HAS_CAPTION]->(caption)-[old:DESCRIBES]->()
DELETE old
CREATE (caption)-[:DESCRIBES]->(image)
