"""The API's token. It is never an argument, as other users can read those."""

import os
import re
from pathlib import Path

from essaymark.errors import EssaymarkError

TOKEN_VARIABLE = "ESSAYMARK_TOKEN"
SHORTEST, LONGEST = 16, 1000


def read_token(file: Path | None) -> str | None:
    """The token in the file, else the one in the environment, if there is one."""
    if file:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            token = stream.read(2 * LONGEST)
    elif not (token := os.environ.get(TOKEN_VARIABLE, "")):
        return None
    if not re.fullmatch(f"[!-~]{{{SHORTEST},{LONGEST}}}", token.strip()):
        raise EssaymarkError(
            f"The token in {file or TOKEN_VARIABLE} must be {SHORTEST} to {LONGEST:,} ASCII characters, with "
            "no space. To make one: openssl rand -hex 24"
        )
    return token.strip()
