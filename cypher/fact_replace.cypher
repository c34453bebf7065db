// Change a fact only if nobody else has meanwhile. The first SET takes the lock before the value is read.
MATCH (fact:Kgctl {name: $name})
SET fact.name = $name
WITH fact WHERE fact.value = $old
SET fact.value = $new
