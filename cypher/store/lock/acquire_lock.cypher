// Acquire the write lock on the lock node until this transaction ends. It is never committed.
MATCH (s:GraphsecState {uid: 'lock'})
SET s.locked = true
