"""The configuration of a workspace's server: loopback only, no telemetry, and a fast shutdown."""

from collections.abc import Mapping
from pathlib import Path

# With Neo4j's defaults, an empty workspace takes 500 MB.
TRANSACTION_LOG_SETTINGS = {
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
}


def build_settings(bolt_port: int, http_port: int) -> dict[str, str]:
    """Return the server's settings. Neo4j derives the size of its page cache from the memory."""
    return {
        "server.default_listen_address": "127.0.0.1",
        "server.bolt.listen_address": f"127.0.0.1:{bolt_port}",
        "server.bolt.advertised_address": f"localhost:{bolt_port}",
        "server.http.listen_address": f"127.0.0.1:{http_port}",
        "server.http.advertised_address": f"localhost:{http_port}",
        "dbms.security.auth_enabled": "true",
        # LOAD CSV can read no file and no URL.
        "dbms.security.allow_csv_import_from_file_urls": "false",
        "internal.dbms.cypher_ip_blocklist": "0.0.0.0/0,::/0",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "dbms.fleet_manager.enabled": "false",
        "server.fleet_discovery.enabled": "false",  # it broadcasts on the local network
        "server.http.x_forward.enabled": "false",
        # New databases get the language of those that Neo4j 5.26 created.
        "db.query.default_language": "CYPHER_5",
        # Browser calls analytics and font hosts despite the settings above; this blocks it.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; script-src 'self'; img-src 'self' data:; "
            "style-src 'self' 'unsafe-inline'; font-src 'self' data:; worker-src 'self' blob:; "
            f"connect-src 'self' ws://localhost:{bolt_port}; frame-ancestors 'none'"
        ),
        # Otherwise a query is planned again for each size of its list parameters.
        "internal.cypher.use_parameter_size": "false",
        # With the default, a shutdown takes ten seconds.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
        **TRANSACTION_LOG_SETTINGS,
        # Only a checkpoint prunes the logs, and each batch of a load logs about a megabyte.
        "db.checkpoint.interval.tx": "2500",
    }


def write_settings(home: Path, settings: Mapping[str, str]) -> None:
    """Write `settings` to `conf/neo4j.conf` in the Neo4j home directory `home`."""
    (home / "conf").mkdir(parents=True, exist_ok=True)
    lines = (f"{name}={value}\n" for name, value in settings.items())
    (home / "conf" / "neo4j.conf").write_text("".join(lines))
