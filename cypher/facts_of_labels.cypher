// Each label's heaviest ConceptNet facts. Half of all weights are 1, so ties go by relation and then by word.
UNWIND $labels AS label
MATCH (start:Term {text: label})-[fact]->(end:Term)
WHERE fact.weight IS NOT NULL AND end <> start
WITH label, fact, end ORDER BY fact.weight DESC, type(fact), end.text
RETURN label, collect([type(fact), end.text])[..$top] AS facts
