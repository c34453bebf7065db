MATCH (label)-[:KIND_OF]->(kind:Synset) WHERE kind.name IN $synsets RETURN label
UNION
MATCH (label:Term) WHERE label.text IN $spellings OR label.unknown_head IN $spellings RETURN label
