// Table 1 of the ESA paper: objects, relations and attributes per image.
MATCH (graph:SceneGraph {source: $source})-[:DEPICTS]->(image)
WITH image, sum(graph.object_count) AS objects, sum(graph.relation_count) AS relations,
     sum(graph.attribute_count) AS attributes
RETURN count(image) AS images,
       coalesce(avg(objects), 0.0) AS objects_avg, coalesce(max(objects), 0) AS objects_max,
       coalesce(avg(relations), 0.0) AS relations_avg, coalesce(max(relations), 0) AS relations_max,
       coalesce(avg(attributes), 0.0) AS attributes_avg, coalesce(max(attributes), 0) AS attributes_max
