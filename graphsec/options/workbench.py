"""The options of the workbench's server."""

from typing import Annotated
from urllib.parse import urlsplit

from graphsec.errors import OptionError
from graphsec.options.base import Options, Range


class WorkbenchOptions(Options):
    port: Annotated[int, Range(min=0, max=65_535)] = 0  # 0 selects a free port
    open_browser: bool = True
    tiles: str = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"

    def __post_init__(self) -> None:
        if urlsplit(self.tiles).scheme not in ("http", "https") or "{z}" not in self.tiles:
            expected = "a URL such as https://tiles.example/{z}/{x}/{y}.png"
            raise OptionError("tiles", expected, self.tiles)
