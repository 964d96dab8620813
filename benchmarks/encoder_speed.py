"""Essays a second on one core: the encoder method's pass, beside the whole encoder in plain transformers.

Both read the same windows of the same ASAP essays, drawn evenly from all prompts. Loading is not counted, and
the cache starts empty.
"""

import os
import tempfile
from collections.abc import Callable
from time import process_time

import torch
import transformers
from corpora import asap, parser

from essaymark.methods.encoder import ENGLISH_ENCODER
from essaymark.text.batch import Batch
from essaymark.text.encoder_files import find_encoder
from essaymark.text.encoder_network import Network
from essaymark.text.encoder_text import canonical_texts
from essaymark.text.encoding import TextEncoder

WARM_UP = "This essay loads the network, and is not timed."


def seconds(encode: Callable[[list[str]], object], texts: list[str]) -> float:
    encode([WARM_UP])
    start = process_time()
    encode(texts)
    return process_time() - start


def main(texts: list[str]) -> None:
    files = find_encoder(ENGLISH_ENCODER)
    transformers.logging.set_verbosity_error()
    whole = transformers.AutoModel.from_pretrained(files.folder, dtype=torch.float32).eval()
    cutter = Network(files, layers=1, int8=False)

    @torch.inference_mode()
    def plain(texts: list[str]) -> None:
        # One window at a time, so that no time goes on padding.
        for text in canonical_texts(Batch(texts)):
            for ids in cutter.windows(text):
                whole(torch.tensor([[*cutter.opening, *ids, *cutter.closing]]))

    taken = {"whole encoder, float32": seconds(plain, texts)}
    for precision in ("float32", "int8"):
        encoder = TextEncoder(files, None, precision == "int8")
        taken[f"ours, {precision}"] = seconds(lambda texts, ours=encoder: ours.encode(Batch(texts)), texts)
    print(f"{len(texts)} essays of {Batch(texts).words.mean():.0f} words on average")
    for name, time in taken.items():
        print(f"| {name} | {len(texts) / time:.1f} | {taken['whole encoder, float32'] / time:.1f}x |")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--each", type=int, default=4, help="essays from each prompt")
    given = arguments.parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["ESSAYMARK_CACHE"] = cache
        main([text for essays in asap(given.corpora).values() for text in essays.texts[: given.each]])
