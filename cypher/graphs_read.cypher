// One row of plain lists: several times faster than returning nodes and relationships.
UNWIND $keys AS key
MATCH (:ImageKey {key: key})-[:NAMES]->()<-[:DEPICTS]-(graph)
WHERE graph.source = $source AND graph.key = key
WITH key, graph,
     [(graph)-[:HAS_CAPTION]->(caption) | [caption.position, caption.text]] AS captions,
     [(graph)-[:HAS_OBJECT]->(o) |
       [o.position, o.id, o.label, o.box, o.score, o.attributes, o.synsets, o.other_labels, o.merged_from]
     ] AS objects,
     [(graph)-[:HAS_OBJECT]->(subject)-[r:RELATES]->(object) |
       [r.position, subject.id, r.predicate, object.id, r.score, r.other_predicates, r.sources]
     ] AS relations
RETURN collect([key, graph.same_as, graph.width, graph.height, graph.path, captions, objects, relations]) AS graphs
