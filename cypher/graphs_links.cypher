// The keys that some sources' graphs say are one picture, each graph's own key first.
MATCH (graph:SceneGraph)
WHERE graph.source IN $sources AND graph.same_as <> []
RETURN collect([graph.key] + graph.same_as) AS links
