# Neo4j for those who would rather run it in Docker. See docs/server.md.
services:
  neo4j:
    image: neo4j:2026.10.2-community
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to at least 8 characters}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_server_http_x__forward_enabled: "false"
      NEO4J_db_query_default__language: CYPHER_5
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      # Browser calls analytics and font hosts whatever the settings above say; this stops it.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; script-src 'self'; img-src 'self' data:;
        style-src 'self' 'unsafe-inline'; font-src 'self' data:; worker-src 'self' blob:;
        connect-src 'self' ws://localhost:7687; frame-ancestors 'none'
    volumes:
      - data:/data
    restart: unless-stopped

volumes:
  data:
