MERGE (fact:Kgctl {name: $name})
SET fact.value = $value
