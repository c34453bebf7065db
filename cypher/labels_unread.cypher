// Labels that this version of the rules has not linked to the synsets that they are kinds of.
MATCH (term:Term)
WHERE COUNT { (term)<-[:LABELLED]-() } + COUNT { (term)<-[:ALSO_LABELLED]-() } > 0
  AND coalesce(term.read_by, 0) <> $version
RETURN term.text AS text
