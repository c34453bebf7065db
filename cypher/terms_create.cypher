// Callers sort $terms, so that parallel writers take their locks in one order.
UNWIND $terms AS text
MERGE (:Term {text: text})
