// Prevent two concurrent first writers from each creating a lock node.
CREATE CONSTRAINT graphsec_state IF NOT EXISTS FOR (s:GraphsecState) REQUIRE s.uid IS UNIQUE
