// Counting stops at $enough, beyond which these relations are not the place to start.
MATCH ()-[relation:RELATES]->() WHERE relation.lemma IN $lemmas
WITH relation LIMIT $enough
RETURN count(*) AS relations
