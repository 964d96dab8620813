"""How much input is accepted. docs/files.md states these."""

MAX_ESSAY_CHARACTERS = 1_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 16_384  # as many as a worksheet has
MAX_FILE_BYTES = 8 * 2**30
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_LEVELS = 100_000
