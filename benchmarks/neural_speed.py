"""One epoch of our training loop beside a plain PyTorch loop, on the same networks and essays.

The plain loop pads every essay to the longest in the set, and uses PyTorch's own layers as they come.
"""

import time

import numpy as np
import torch
from corpora import ASAP_SCALES, asap, marks, parser, part
from torch import nn

from essaymark.essays.scale import Scale
from essaymark.methods import make_method
from essaymark.methods.protocol import Training
from essaymark.methods.published.neural.delaes import DelaesNetwork
from essaymark.methods.published.neural.loop import make_optimiser, run_epoch
from essaymark.methods.published.neural.lstm import MeanLstm
from essaymark.methods.published.neural.network import Examples
from essaymark.text.batch import Batch


class PlainDelaes(nn.Module):
    def __init__(self, settings, words: int, longest: int) -> None:
        super().__init__()
        size, filters, units = settings.dimensions, settings.filters, settings.units
        self.embedding, self.pool = nn.Embedding(words, size), nn.MaxPool1d(settings.pool, ceil_mode=True)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(size, filters, each, padding="same") for each in settings.windows
        )
        self.grus = nn.ModuleList(
            nn.GRU(filters, units, bidirectional=True, batch_first=True) for _ in settings.windows
        )
        width = len(settings.windows) * 2 * units * -(-longest // settings.pool)
        self.output = nn.Sequential(
            nn.Flatten(), nn.Dropout(settings.dropout), nn.Linear(width, 1), nn.Sigmoid()
        )

    def forward(self, words):
        vectors = self.embedding(words).transpose(1, 2)
        pooled = (self.pool(each(vectors).relu()).transpose(1, 2) for each in self.convolutions)
        return self.output(torch.cat([gru(each)[0] for gru, each in zip(self.grus, pooled, strict=True)], 2))


class PlainLstm(nn.Module):
    def __init__(self, settings, words: int, longest: int) -> None:
        super().__init__()
        self.embedding, self.dropout = nn.Embedding(words, settings.dimensions), nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(settings.dimensions, settings.units, batch_first=True)
        self.output = nn.Linear(settings.units, 1)

    def forward(self, words):
        is_real = (words > 0)[..., None]
        states = self.dropout(self.lstm(self.embedding(words))[0]) * is_real
        return self.output(states.sum(1) / is_real.sum(1)).sigmoid()


def plain_epoch(network, optimiser, examples, settings, random) -> None:
    words = nn.utils.rnn.pad_sequence(examples.inputs, batch_first=True)
    for rows in torch.tensor(random.permutation(len(words))).split(settings.batch):
        optimiser.zero_grad()
        nn.functional.mse_loss(network(words[rows])[:, 0], examples.targets[rows]).backward()
        optimiser.step()


def essays_a_second(epoch, network, examples, settings, bfloat16: bool = False) -> float:
    optimiser, random = make_optimiser(network, settings), np.random.default_rng(0)
    warm_up = Examples([max(examples.inputs, key=len)], examples.targets[:1])
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16, cache_enabled=False):
        epoch(network, optimiser, warm_up, settings, random)
        started = time.process_time()
        epoch(network, optimiser, examples, settings, random)
    return len(examples.inputs) / (time.process_time() - started)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--prompts", nargs="+", choices=list(ASAP_SCALES), default=["4", "1"])
    arguments.add_argument("--essays", type=int, help="use only this many of the train part")
    given = arguments.parse_args()
    torch.set_num_threads(1)
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    print("| Essays per CPU second | Plain | Ours | Speed-up | Ours in bfloat16 |\n|---|---|---|---|---|")
    for prompt in given.prompts:
        essays = part(asap(given.corpora)[prompt], 0, "train")
        texts, scores = essays.texts[: given.essays], marks(essays)[: given.essays, None]
        training = Training(Batch(texts), scores, (Scale.parse(ASAP_SCALES[prompt]),))
        for name, ours, plain in [("delaes", DelaesNetwork, PlainDelaes), ("lstm", MeanLstm, PlainLstm)]:
            settings = make_method(name, {}).settings
            model, examples = ours.untrained(settings, training)
            baseline = plain(settings, model.network.embedding.num_embeddings, model.sizes[0])
            slow = essays_a_second(plain_epoch, baseline, examples, settings)
            quick = essays_a_second(run_epoch, model.network, examples, settings)
            halved = (
                has_bfloat16 and f"{essays_a_second(run_epoch, model.network, examples, settings, True):.0f}"
            )
            print(
                f"| `{name}`, prompt {prompt} | {slow:.0f} | {quick:.0f} | {quick / slow:.1f}x "
                f"| {halved or 'not on this processor'} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
