// Create the node that writers lock.
MERGE (:GraphsecState:Graphsec {uid: 'lock'})
