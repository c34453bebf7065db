// A fact that the database keeps about itself, such as its schema version.
MATCH (fact:Kgctl {name: $name})
RETURN fact.value AS value
