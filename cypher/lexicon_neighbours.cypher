// The ESA paper's "synset" of a label: the words of one sense and of the senses one hop above and below it.
UNWIND $names AS name
MATCH (:Synset {name: name})-[hop:HYPERNYM*0..1]-(near)<-[:SENSE]-(term)
WHERE none(step IN hop WHERE step.instance IS NOT NULL)
WITH name, collect(DISTINCT term.text) AS words
RETURN collect([name, words]) AS synsets
