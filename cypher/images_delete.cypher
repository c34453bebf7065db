// Images and keys that no graph uses any more.
CALL () {
  UNWIND $keys AS key
  MATCH (name:ImageKey {key: key})
  DETACH DELETE name
}
UNWIND $images AS node
MATCH (image) WHERE elementId(image) = node
DETACH DELETE image
