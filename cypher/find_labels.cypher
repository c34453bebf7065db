MATCH (kind:Synset)<-[:HYPERNYM*0..]-(narrower) WHERE kind.name IN $synsets
WITH DISTINCT narrower
MATCH (narrower)<-[:DENOTES]-(label) RETURN label
UNION
MATCH (label:Term) WHERE label.text IN $spellings OR label.unknown_head IN $spellings RETURN label
