// The captions of some images, whichever source stored them.
UNWIND $images AS key
MATCH (:ImageKey {key: key})-[:NAMES]->()<-[:DESCRIBES]-(caption)
RETURN key AS image, collect(DISTINCT caption.text) AS captions
