"""GraphML and GEXF writers, for Gephi, Cytoscape, igraph and networkx.

Polars expressions format the XML in batches, which is many times faster than an XML library.
"""

from pathlib import Path

import polars as pl

from graphsec.exports.attributes import scan_edge_attributes, scan_node_attributes
from graphsec.exports.line_writer import write_lines
from graphsec.exports.subgraph import Subgraph
from graphsec.schema.tables import TEXT
from graphsec.utils.table_writer import flatten_columns

XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
# XML 1.0 does not allow these, even as character references.
INVALID_XML_CHARACTERS = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
CHARACTER_REFERENCES = {character: f"&#{ord(character)};" for character in '&<>"\t\n\r'}
# Gephi reserves the attribute names `id`, `size` and `label`.
RENAMED_ATTRIBUTES = {"id": "network_id", "size": "tree_size", "label": "source_label"}
CAPTION_COLUMNS = ("handle", "text", "name", "url", "description", "uid")  # by priority
MAX_CAPTION_LENGTH = 60


def write_graphml(subgraph: Subgraph, path: Path) -> None:
    nodes, edges = _concat_nodes(subgraph), _concat_edges(subgraph)
    declarations, attribute_xml = [], {}
    for element, rows in (("node", nodes), ("edge", edges)):
        elements = []
        for index, (name, xml_type) in enumerate(_get_attribute_types(rows, element).items()):
            key = f"{element[0]}{index}"
            declarations.append(
                f'<key id="{key}" for="{element}" '
                f'attr.name="{_escape_string(name)}" attr.type="{xml_type}"/>'
            )
            elements.append(_format_xml(f'<data key="{key}">{{}}</data>', name))
        attribute_xml[element] = pl.concat_str(elements, ignore_nulls=True)
    node_tag = _format_xml('<node id="{}">', "uid")
    edge_tag = _format_xml('<edge source="{}" target="{}">', "source", "target")
    write_lines(
        path,
        XML_DECLARATION,
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *declarations,
        '<graph edgedefault="directed">',
        nodes.select(node_tag + attribute_xml["node"] + "</node>"),
        edges.select(edge_tag + attribute_xml["edge"] + "</edge>"),
        "</graph></graphml>",
    )


def write_gexf(subgraph: Subgraph, path: Path) -> None:
    nodes, edges = _concat_nodes(subgraph), _concat_edges(subgraph)
    declarations, attribute_xml = [], {}
    for element, rows in (("node", nodes.drop("label")), ("edge", edges)):
        elements = []
        declarations.append(f'<attributes class="{element}">')
        for index, (name, xml_type) in enumerate(_get_attribute_types(rows, element).items()):
            declarations.append(
                f'<attribute id="{index}" title="{_escape_string(name)}" type="{xml_type}"/>'
            )
            elements.append(_format_xml(f'<attvalue for="{index}" value="{{}}"/>', name))
        declarations.append("</attributes>")
        values = pl.concat_str(elements, ignore_nulls=True)
        attribute_xml[element] = "<attvalues>" + values + "</attvalues>"
    node_tag = _format_xml('<node id="{}" label="{}">', "uid", "label")
    # Gephi merges parallel edges unless their `kind` differs.
    edge_template = '<edge id="{}" source="{}" target="{}" kind="{}">'
    edge_tag = _format_xml(edge_template, "_index", "source", "target", "edge_type")
    write_lines(
        path,
        XML_DECLARATION,
        '<gexf xmlns="http://gexf.net/1.3" version="1.3">',
        '<graph defaultedgetype="directed" mode="static">',
        *declarations,
        "<nodes>",
        nodes.select(node_tag + attribute_xml["node"] + "</node>"),
        "</nodes><edges>",
        edges.with_row_index("_index").select(edge_tag + attribute_xml["edge"] + "</edge>"),
        "</edges></graph></gexf>",
    )


def _concat_nodes(subgraph: Subgraph) -> pl.LazyFrame:
    """Return the nodes of all types in one frame, with a caption in the column `label`."""
    frames = []
    for node_type in subgraph.node_types:
        nodes = flatten_columns(scan_node_attributes(subgraph, node_type))
        nodes = nodes.rename(RENAMED_ATTRIBUTES, strict=False)
        names = [name for name in CAPTION_COLUMNS if name in nodes.collect_schema()]
        caption = pl.coalesce(pl.col(name).cast(TEXT) for name in names)
        frames.append(nodes.with_columns(label=caption.str.head(MAX_CAPTION_LENGTH)))
    return pl.concat(frames, how="diagonal_relaxed")


def _concat_edges(subgraph: Subgraph) -> pl.LazyFrame:
    empty_frame = pl.LazyFrame(schema={"source": TEXT, "target": TEXT, "edge_type": TEXT})
    frames = (
        flatten_columns(scan_edge_attributes(subgraph, edge_type))
        for edge_type in subgraph.edge_types
    )
    return pl.concat([empty_frame, *frames], how="diagonal_relaxed")


def _get_attribute_types(rows: pl.LazyFrame, element: str) -> dict[str, str]:
    """Map each non-key column to its type's name, which is the same in GraphML and GEXF."""
    key_columns = ("uid",) if element == "node" else ("source", "target")
    schema = rows.collect_schema()
    return {name: _get_xml_type(dtype) for name, dtype in schema.items() if name not in key_columns}


def _get_xml_type(dtype: pl.DataType) -> str:
    if dtype.is_numeric():
        return "long" if dtype.is_integer() else "double"
    return "boolean" if dtype == pl.Boolean else "string"


def _format_xml(template: str, *columns: str) -> pl.Expr:
    """Fill `template` with the escaped values of `columns`. Any null value gives null."""
    return pl.format(template, *(_escape_column(pl.col(name).cast(TEXT)) for name in columns))


def _escape_column(column: pl.Expr) -> pl.Expr:
    valid_text = column.str.replace_all(INVALID_XML_CHARACTERS, "\ufffd")
    return valid_text.str.replace_many(CHARACTER_REFERENCES)


def _escape_string(text: str) -> str:
    return pl.select(_escape_column(pl.lit(text))).item()
