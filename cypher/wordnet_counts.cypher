RETURN COUNT { (:Synset) } AS synsets,
       COUNT { ()-[:SENSE]->(:Synset) } AS senses,
       COUNT { (:Synset)-[:HYPERNYM]->() } AS hypernyms,
       COUNT { (:Synset)-[:PART_OF]->() } + COUNT { (:Synset)-[:MEMBER_OF]->() }
         + COUNT { (:Synset)-[:SUBSTANCE_OF]->() } AS meronyms
