// The senses of words, in every part of speech. Words that WordNet lacks give no row.
UNWIND $terms AS text
MATCH (:Term {text: text})-[sense:SENSE]->(synset)
WITH text, sense, synset ORDER BY sense.rank
RETURN text, collect([synset.name, synset.pos, sense.count]) AS senses
