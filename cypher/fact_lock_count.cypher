// Lock a count until the transaction ends, and only then read it.
MERGE (fact:Kgctl {name: $name})
ON CREATE SET fact.value = 0
ON MATCH SET fact.name = $name
RETURN fact.value AS count
