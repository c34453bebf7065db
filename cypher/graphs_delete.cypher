// Delete graphs whole. Aligned graphs that drew on one lose their MERGED_FROM edges, so they are marked for redoing.
UNWIND $graphs AS node
MATCH (graph) WHERE elementId(graph) = node
CALL (graph) {
  MATCH (graph)-[:DEPICTS]->()<-[:DEPICTS]-(aligned)
  WHERE aligned.source IN $dependents
  REMOVE aligned.inputs_digest
}
CALL (graph) {
  MATCH (graph)-[:HAS_OBJECT|HAS_CAPTION]->(part)
  DETACH DELETE part
}
DETACH DELETE graph
