"""The size limits of input files. Each is far above the size of real exports."""

MIB = 2**20

MAX_RECORD_BYTES = 64 * MIB  # one row, or one line of JSON Lines
MAX_DOCUMENT_BYTES = 1024 * MIB  # a JSON document or a workbook, which is read into memory
MAX_COLUMNS = 2_000
MAX_SHEET_CELLS = 100_000_000  # a worksheet's used range, which is read into memory
MAX_REJECTED_BYTES = 256 * MIB  # of rejected records between two batches
MAX_COMPRESSION_RATIO = 250
RATIO_CHECK_THRESHOLD_BYTES = 64 * MIB  # data up to this uncompressed size may have any ratio

COMPRESSION_RATIO_MESSAGE = (
    f"its compression ratio exceeds {MAX_COMPRESSION_RATIO}; if it is valid, decompress it first"
)
COLUMN_LIMIT_MESSAGE = f"it exceeds the limit of {MAX_COLUMNS:,} columns"


def exceeds_compression_ratio(compressed_size: int, uncompressed_size: int) -> bool:
    max_size = max(RATIO_CHECK_THRESHOLD_BYTES, MAX_COMPRESSION_RATIO * compressed_size)
    return uncompressed_size > max_size
