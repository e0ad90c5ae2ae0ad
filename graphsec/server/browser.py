"""The guide, the favourites and the style sheet that graphsec adds to Neo4j Browser.

The guide and the favourites are generated from the catalogue of named queries.
"""

import hashlib
import io
import shutil
import zipfile
from pathlib import Path

from filelock import FileLock

from graphsec.queries import catalog
from graphsec.server.distribution import BROWSER_JAR, ensure_installed
from graphsec.utils.files import write_atomically

GUIDE_FILE = "guide.html"
FAVOURITES_FILE = "graphsec-favourites.zip"
STYLE_FILE = "graphsec.grass"

# A label's colour, diameter in pixels, and caption. Later rules override earlier ones.
NODE_STYLES = {
    "User": ("#2f6db5", 60, "{handle} {id}"),
    "Post": ("#dfe6ee", 60, "{text}"),
    "Link": ("#8a6bbf", 60, "{url}"),
    "Hashtag": ("#b9a5e0", 50, "#{name}"),
    "Category": ("#9bc995", 50, "{name}"),
    "Checkin": ("#9bc995", 50, "check-in"),
    "Topic": ("#f0cf65", 70, "{name}"),
    "Cluster": ("#f0cf65", 70, "{description}"),
    "Run": ("#c5ccd6", 50, "{command}"),
    "Root": ("#a9c4e4", 85, "{text}"),
    "Missing": ("#f3f4f6", 50, "missing"),
    "Witness": ("#2e8b57", 75, "{text}"),
    "Rumour": ("#f2a24a", 85, "{text}"),
    "Anomalous": ("#c8453d", 60, "{text}"),
    "Unusual": ("#f2a24a", 60, "{handle} {id}"),
    "Suspect": ("#c8453d", 60, "{handle} {id}"),
}
# A type's colour, width in pixels, and caption.
RELATIONSHIP_STYLES = {
    "FORWARDS": ("#7d8896", 2, "{kind}"),
    "SAME_AS": ("#2e8b57", 4, "{status} link"),
    "COORDINATES_WITH": ("#c8453d", 3, "{shared} shared"),
}


def build_jar() -> Path:
    """Return the cached jar of Browser with graphsec's files added, building it if necessary.

    Neo4j serves Browser from the class path, where Java accepts no directory together with a class
    data archive. The jar is named by its contents, so that several releases can share the cache.
    """
    files = {
        GUIDE_FILE: render_guide().encode(),
        FAVOURITES_FILE: build_favourites(),
        STYLE_FILE: render_style().encode(),
    }
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    directory = ensure_installed()
    jar = directory / f"browser-{digest}.jar"
    with FileLock(directory / "guide.lock"):  # replacing a jar invalidates its class data archive
        if not jar.exists():
            with write_atomically(jar) as temporary_path:
                shutil.copyfile(directory / BROWSER_JAR, temporary_path)
                with zipfile.ZipFile(temporary_path, "a") as archive:
                    for name, content in files.items():
                        archive.writestr(f"browser/{digest}/{name}", content)
    return jar


def get_settings(http_port: int) -> dict[str, str]:
    """Return the server settings that make Browser load the style and the guide after login."""
    digest = build_jar().stem.removeprefix("browser-")
    url = f"http://localhost:{http_port}/browser/{digest}"
    return {"browser.post_connect_cmd": f"style {url}/{STYLE_FILE}; play {url}/{GUIDE_FILE}"}


def save_browser_files(directory: Path) -> list[Path]:
    """Write the favourites and the style, which any Browser imports by drag and drop."""
    directory.mkdir(parents=True, exist_ok=True)
    (directory / FAVOURITES_FILE).write_bytes(build_favourites())
    (directory / STYLE_FILE).write_text(render_style(), "utf-8")
    return [directory / FAVOURITES_FILE, directory / STYLE_FILE]


def render_guide() -> str:
    """Return the guide's HTML: the graph model, then a slide for each section of queries."""
    import jinja2

    template = Path(__file__).with_name(GUIDE_FILE).read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        sections=catalog.get_queries_by_section(),
        colours={label: colour for label, (colour, _, _) in NODE_STYLES.items()},
    )


def build_favourites() -> bytes:
    """Return a zip with a directory per section. Browser names a favourite by its first line."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for section, queries in catalog.get_queries_by_section().items():
            for query in queries:
                # A ZipInfo has a fixed timestamp, which keeps the jar's digest stable.
                entry = zipfile.ZipInfo(f"{section}/{query.name}.cypher")
                archive.writestr(entry, f"// {query.question}\n{query.body_with_defaults}\n")
    return buffer.getvalue()


def render_style() -> str:
    """Return the style sheet in Browser's GraSS format, which allows no colon in a caption."""
    rules = {
        "node": {
            "diameter": "50px",
            "color": "#c5ccd6",
            "border-width": "1px",
            "text-color-internal": "#1d2733",
            "font-size": "10px",
        },
        "relationship": {
            "color": "#a5abb6",
            "shaft-width": "1px",
            "font-size": "8px",
            "padding": "3px",
            "text-color-external": "#1d2733",
            "text-color-internal": "#ffffff",
            "caption": '"<type>"',
        },
    }
    for label, (colour, diameter, caption) in NODE_STYLES.items():
        rules[f"node.{label}"] = {
            "color": colour,
            "border-color": "#7d8896",
            "text-color-internal": "#ffffff" if _is_dark(colour) else "#1d2733",
            "diameter": f"{diameter}px",
            "caption": f'"{caption}"',
        }
    for relationship_type, (colour, width, caption) in RELATIONSHIP_STYLES.items():
        rules[f"relationship.{relationship_type}"] = {
            "color": colour,
            "shaft-width": f"{width}px",
            "caption": f'"{caption}"',
        }
    return "".join(
        f"{selector} {{ {' '.join(f'{name}: {value};' for name, value in rule.items())} }}\n"
        for selector, rule in rules.items()
    )


def _is_dark(colour: str) -> bool:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return 0.3 * red + 0.59 * green + 0.11 * blue < 140
