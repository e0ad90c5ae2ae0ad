"""The local Neo4j server: its distribution, JVM, configuration and lifecycle."""
