// Every synset on a hypernym path from the named ones to the root, with its next steps up.
UNWIND $names AS name
MATCH (:Synset {name: name})-[:HYPERNYM*0..]->(synset)
WITH DISTINCT synset
RETURN synset.name AS name, synset.category AS category, synset.gloss AS gloss, synset.usages AS usages,
       EXISTS { (synset)-[:HYPERNYM {instance: true}]->() } AS is_instance,
       [(synset)-[:HYPERNYM]->(parent) | parent.name] AS parents,
       [(synset)-[:PART_OF]->(whole) | whole.name] AS wholes, COUNT { (synset)<-[:SENSE]-() } AS words
