"""Write a chart to a file, in the format of its extension."""

import json
import os
import re
from pathlib import Path
from typing import Any, override

import vl_convert

from graphsec.charts.style import Chart
from graphsec.errors import InputError
from graphsec.options.base import parse_option
from graphsec.utils.files import write_atomically

EXTENSIONS = (".png", ".svg", ".pdf", ".html")
# PNG and PDF are also rendered through SVG, which is XML.
INVALID_XML_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_writable(path: Path) -> None:
    """Raise `InputError` unless `path` has one of `EXTENSIONS` and its directory exists."""
    if path.suffix.lower() not in EXTENSIONS:
        raise InputError(
            f"Cannot write a chart to {path}; its extension must be one of {', '.join(EXTENSIONS)}."
        )
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the directory {path.parent} does not exist.")


def save(chart: Chart, path: str | os.PathLike[str]) -> None:
    """Write `chart` atomically to a .png, .svg, .pdf or .html file.

    An HTML file embeds its scripts, and makes no network requests.
    """
    output_path = parse_option("path", path, Path)
    check_writable(output_path)
    content = _render_chart(chart, output_path.suffix.lower())
    with write_atomically(output_path) as temporary_path:
        temporary_path.write_bytes(content)


def _render_chart(chart: Chart, extension: str) -> bytes:
    if extension == ".html":
        return chart.to_html(
            inline=True, embed_options={"actions": False}, json_kwds={"cls": _ScriptSafeEncoder}
        ).encode()
    spec = json.loads(json.dumps(chart.to_dict()), object_hook=_replace_invalid_characters)
    if extension == ".svg":
        return vl_convert.vegalite_to_svg(spec).encode()
    if extension == ".png":
        return vl_convert.vegalite_to_png(spec, scale=2)
    return vl_convert.vegalite_to_pdf(spec)


def _replace_invalid_characters(json_object: dict[str, Any]) -> dict[str, Any]:
    return {
        key: INVALID_XML_CHARACTERS.sub(" ", value) if isinstance(value, str) else value
        for key, value in json_object.items()
    }


class _ScriptSafeEncoder(json.JSONEncoder):
    """Escapes `<`, so that `</script>` in a post's text cannot close the script element."""

    @override
    def encode(self, o: object) -> str:
        return super().encode(o).replace("<", "\\u003c")
