"""The options of the commands that manage a workspace."""

from pathlib import Path

from graphsec.options.base import Options


class BackupOptions(Options):
    """The options of `Graph.backup` and `Graph.restore`."""

    file: Path
    overwrite: bool = False


class BrowserOptions(Options):
    """The options of `Graph.browser`."""

    open: bool = True
