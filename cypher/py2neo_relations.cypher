// Relations between nodes that py2neo has just created, which it knows by their numeric ids.
UNWIND range(0, size($rows) - 1) AS position
WITH position, $rows[position] AS row
MATCH (subject) WHERE id(subject) = row[0]
MATCH (object) WHERE id(object) = row[2]
CREATE (subject)-[relation:RELATES]->(object)
SET relation = row[1]
RETURN position, id(relation)
