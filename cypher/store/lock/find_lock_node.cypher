// Return one row if the node that writers lock exists.
MATCH (s:GraphsecState {uid: 'lock'})
RETURN s.uid AS uid
