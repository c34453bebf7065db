// Rows are plain lists, and they refer to Terms and to each other by position, so nothing is looked up per object.
WITH COLLECT { UNWIND $terms AS text OPTIONAL MATCH (term:Term {text: text}) RETURN term } AS terms,
     // This empty list is stored within its node. A plain [] would take a record of its own.
     range(1, 0) AS empty
UNWIND $graphs AS row
MATCH (:ImageKey {key: row.properties.key})-[:NAMES]->(image)
CREATE (graph:SceneGraph)-[:DEPICTS]->(image)
SET graph = row.properties
FOREACH (position IN range(0, size(row.captions) - 1) |
  CREATE (graph)-[:HAS_CAPTION]->(:Caption {source: $source, text: row.captions[position], position: position})
         -[:DESCRIBES]->(image))
WITH graph, row, terms, empty
CALL (graph, row, terms, empty) {
  UNWIND row.objects AS o
  WITH o, terms[o[1]] AS term
  CREATE (graph)-[:HAS_OBJECT]->(object:Object {
    source: $source, position: o[0], id: o[2], label: o[3], box: o[4], score: o[5],
    attributes: coalesce(o[6], empty), synsets: coalesce(o[7], empty), other_labels: coalesce(o[8], empty),
    merged_from: o[9], sources: o[10]
  })-[:LABELLED]->(term)
  RETURN collect(object) AS objects
}
CALL (row, objects, terms) {
  UNWIND row.other_terms AS t
  WITH objects[t[0]] AS object, terms[t[1]] AS term
  CREATE (object)-[:ALSO_LABELLED]->(term)
}
CALL (row, objects, empty) {
  UNWIND row.relations AS r
  WITH r, objects[r[1]] AS subject, objects[r[2]] AS object
  CREATE (subject)-[:RELATES {
    position: r[0], predicate: r[3], lemma: r[4], score: r[5],
    other_predicates: coalesce(r[6], empty), sources: coalesce(r[7], empty)
  }]->(object)
}
CALL (row, objects) {
  UNWIND row.origins AS m
  MATCH (origin) WHERE elementId(origin) = m[1]
  WITH m, origin, objects[m[0]] AS merged
  CREATE (merged)-[:MERGED_FROM {iou: m[2], reason: m[3]}]->(origin)
}
RETURN count(*) AS created
