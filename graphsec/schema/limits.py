"""The bounds of stored values."""

MAX_LATITUDE = 90
MAX_LONGITUDE = 180
