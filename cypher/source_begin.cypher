// A source stays incomplete until every job that began to write it has finished.
MERGE (source:Source {name: $name})
SET source.state = 'incomplete'
SET source.inputs = $inputs, source.made_by = $made_by, source.outdated = false,
    source.unfinished = [job IN coalesce(source.unfinished, []) WHERE job <> $job] + $job
