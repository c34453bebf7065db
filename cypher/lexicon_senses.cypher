// The senses of words, in every part of speech. Words that WordNet lacks are left out.
UNWIND $terms AS text
MATCH (:Term {text: text})-[sense:SENSE]->(synset)
WITH text, sense, synset ORDER BY sense.rank, synset.pos
WITH text, collect([synset.name, synset.pos, sense.count]) AS senses
RETURN collect([text, senses]) AS words
