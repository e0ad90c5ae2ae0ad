// Delete relationships by id.
// $relationships: relationship ids
UNWIND $relationships AS relationship_id
MATCH ()-[r]->() WHERE id(r) = relationship_id
DELETE r
