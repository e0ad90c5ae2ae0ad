// Return the names of the server's users.
SHOW USERS YIELD user
