"""The options of `Graph.load`."""

from graphsec.options.base import Options


class LoadOptions(Options):
    """The readers validate the fields from `network` to `dates`, which describe the sources."""

    network: str | None = None
    format: str | None = None
    table: str | None = None
    timezone: str | None = None
    encoding: str | None = None
    columns: dict[str, str] | None = None
    dates: str | None = None
    task: str | None = None
    force: bool = False
    dry_run: bool = False
    cluster: str | None = None
