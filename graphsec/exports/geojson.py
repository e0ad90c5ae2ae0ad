"""Geotagged posts and check-ins as GeoJSON points (RFC 7946), for QGIS and web maps."""

from pathlib import Path

import polars as pl

from graphsec.errors import InputError
from graphsec.exports.attributes import scan_node_attributes
from graphsec.exports.line_writer import write_lines
from graphsec.exports.subgraph import Subgraph
from graphsec.exports.tables import build_checkins_table
from graphsec.utils.table_writer import flatten_columns


def write_geojson(subgraph: Subgraph, path: Path) -> None:
    """Write a feature for each position. A profile's free-text location is not a position."""
    checkins = build_checkins_table(subgraph).rename({"lat": "latitude", "lon": "longitude"})
    layers = [checkins.with_columns(node_type=pl.lit("Checkin"))]
    if "position" in subgraph.scan_nodes("Post").collect_schema():
        layers.append(scan_node_attributes(subgraph, "Post").drop_nulls("latitude"))
    features = pl.concat(map(_encode_features, layers))
    if features.head(1).collect().is_empty():
        raise InputError("The selection has no geotagged post and no check-in to write as GeoJSON.")
    separator = pl.when(pl.col("index") > 0).then(pl.lit(",")).otherwise(pl.lit(""))
    lines = features.with_row_index().select(separator + pl.col("feature"))
    write_lines(path, '{"type": "FeatureCollection", "features": [', lines, "]}")


def _encode_features(rows: pl.LazyFrame) -> pl.LazyFrame:
    point = pl.struct(type=pl.lit("Point"), coordinates=pl.concat_list("longitude", "latitude"))
    properties = pl.struct(pl.exclude("latitude", "longitude"))
    feature = pl.struct(type=pl.lit("Feature"), geometry=point, properties=properties)
    return flatten_columns(rows).select(feature=feature.struct.json_encode())
