"""The first layers of a pretrained encoder, run over a text in windows.

Windows are never padded, so nothing but an essay's own text can reach its encoding.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from safetensors.torch import load_file

from essaymark.arrays import Floats
from essaymark.device import torch_device
from essaymark.errors import EssaymarkError, listed
from essaymark.text.encoder_files import EncoderFiles
from essaymark.text.encoder_int8 import has_native_int8, quantise
from essaymark.text.encoder_text import sentence_starts, window_bounds

WINDOW = 254
LAYERS_READ = 4
TOKENS_TOGETHER = 400
RESERVED_POSITIONS = 2  # RoBERTa and its kin count positions from 2
SAMPLE = (
    "Last summer my brother and I repaired an old boat. It wasn't easy, because we had no tools; "
    'however, our neighbour (a retired teacher) lent us hers. "Why bother?" she asked. i think people '
    "shoud try hard things, and they learns alot from it! In 2019, about 40% of students agreed."
)


class Averages(NamedTuple):
    """Over all of a text's tokens, for each of the last layers, from the last one back."""

    outputs: list[Floats]
    units: list[Floats]  # inside the feed-forward block


class Network:
    def __init__(self, files: EncoderFiles, layers: int | None, int8: bool) -> None:
        """With `layers` under zero, all but that many are run, and with None, two thirds."""
        self.device = "cpu"
        with _loading(files):
            config = _read_config(files, layers)
            self.tokenizer = _read_tokenizer(files, config)
            self.model = _read_model(files, config)
            framed = self.tokenizer.encode("a")
            own = [place for place, sequence in enumerate(framed.sequence_ids) if sequence is not None]
            self.opening, self.closing = framed.ids[: own[0]], framed.ids[own[-1] + 1 :]
            positions = getattr(config, "max_position_embeddings", 2 * WINDOW) - RESERVED_POSITIONS
            self.widest = min(WINDOW, positions - len(self.opening) - len(self.closing))
            sample = self.tokenizer.encode(SAMPLE, add_special_tokens=False).ids[: self.widest]
            self.run(sample)
        self._narrowing = [
            name
            for name, layer in self.model.named_modules()
            if isinstance(layer, torch.nn.Linear) and layer.in_features > layer.out_features
        ]
        self._lock = threading.Lock()
        device = torch_device()
        if int8:
            native = device == "cpu" and has_native_int8()
            quantise(self.model, lambda: self.run(sample), config.hidden_size, native)
        self.model, self.device = self.model.to(device), device

    def averages(self, text: str) -> Averages:
        windows = self.windows(text) or [[]]
        tokens = max(1, sum(map(len, windows)))
        outputs, units = (
            [np.sum(layer, axis=0, dtype=float) / tokens for layer in zip(*kind, strict=True)]
            for kind in zip(*map(self._sums, windows), strict=True)
        )
        return Averages(outputs, units)

    def _sums(self, window: list[int]) -> tuple[list[Floats], list[Floats]]:
        def total(states: torch.Tensor) -> Floats:
            return self._unframed(states, window)[0].sum(0).cpu().numpy()

        units: list[Floats] = []
        # A hook hears every run of the network, so another thread's essay must wait.
        with self._lock, ExitStack() as hooks:
            for layer in map(self.model.get_submodule, self._narrowing):
                hooks.enter_context(
                    layer.register_forward_pre_hook(lambda _, fed: units.append(total(fed[0])))
                )
            outputs = self._forward([window], output_hidden_states=True).hidden_states[1:]
        return list(map(total, outputs[::-1][:LAYERS_READ])), units[::-1][:LAYERS_READ]

    def means(self, texts: Sequence[str]) -> Floats:
        """The last layer's output, averaged over each text's tokens. Windows of one length run together."""
        by_length = defaultdict(list)
        for row, text in enumerate(texts):
            for ids in self.windows(text):
                by_length[len(ids)].append((row, ids))
        sums, counts = np.zeros((len(texts), self.model.config.hidden_size)), np.zeros((len(texts), 1))
        for length, windows in sorted(by_length.items()):
            size = max(1, TOKENS_TOGETHER // length)
            for first in range(0, len(windows), size):
                rows, ids_of_each = zip(*windows[first : first + size], strict=True)
                np.add.at(sums, list(rows), self.run(*ids_of_each).double().sum(1).cpu().numpy())
                np.add.at(counts, list(rows), length)
        return sums / np.maximum(counts, 1)

    def run(self, *windows: list[int]) -> torch.Tensor:
        """What the last layer makes of the tokens of windows that have one length."""
        return self._unframed(self._forward(windows).last_hidden_state, windows[0])

    def _forward(self, windows: Sequence[list[int]], **wanted: bool) -> Any:
        with torch.inference_mode():
            framed = [[*self.opening, *ids, *self.closing] for ids in windows]
            return self.model(input_ids=torch.tensor(framed, device=self.device), **wanted)

    def _unframed(self, states: torch.Tensor, window: list[int]) -> torch.Tensor:
        return states[:, len(self.opening) : len(self.opening) + len(window)]

    def windows(self, text: str) -> list[list[int]]:
        encoded = self.tokenizer.encode(text, add_special_tokens=False)
        ids, starts = encoded.ids, sentence_starts(text, np.array([end for _, end in encoded.offsets], int))
        return [ids[first:stop] for first, stop in pairwise(window_bounds(len(ids), starts, self.widest))]


@contextmanager
def _loading(files: EncoderFiles) -> Iterator[None]:
    """Keep transformers from listing the layers that were left out, and word whatever it raises."""
    log: Any = transformers.logging
    verbosity, had_bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    except EssaymarkError:
        raise
    except Exception as error:  # each architecture and file format has its own
        cause = str(error).strip().partition("\n")[0][:200]
        raise EssaymarkError(
            f"The files in {files.folder} are damaged, or are not a text encoder that transformers has "
            f"built in ({cause}). Fetch them again, or give another: --set encoder=NAME"
        ) from error
    finally:
        log.set_verbosity(verbosity)
        if had_bars:
            log.enable_progress_bar()


def _read_config(files: EncoderFiles, layers: int | None) -> Any:
    """Only the architecture's own settings are kept: the general ones can name code or files to load."""
    saved = json.loads((files.folder / "config.json").read_bytes())
    blank = transformers.AutoConfig.for_model(saved["model_type"])
    own = {*blank.to_dict(), *blank.attribute_map} - {*transformers.PreTrainedConfig().to_dict()}
    kept = {key: value for key, value in saved.items() if key in own and not key.startswith("_")}
    config = transformers.AutoConfig.for_model(saved["model_type"], **kept)
    middle = -(-2 * config.num_hidden_layers // 3)
    layers = layers or middle
    if layers > config.num_hidden_layers:
        raise EssaymarkError(
            f"The encoder {files.name} has {config.num_hidden_layers} layers, not {layers}. "
            f"Middle layers do best: --set layers={middle}"
        )
    config.num_hidden_layers = layers if layers > 0 else max(1, config.num_hidden_layers + layers)
    return config


def _read_tokenizer(files: EncoderFiles, config: Any) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        files.folder, config=config, local_files_only=True, trust_remote_code=False
    ).backend_tokenizer
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "</s>" in an essay is text
    return tokenizer


def _read_model(files: EncoderFiles, config: Any) -> Any:
    """transformers is handed the weights and not the folder, so nothing there can lead it to a pickle."""
    weights = {name: tensor for path in files.weights() for name, tensor in load_file(path).items()}
    architecture: Any = transformers.MODEL_MAPPING[type(config)]
    model, report = architecture.from_pretrained(
        None, config=config, state_dict=weights, dtype=torch.float32, output_loading_info=True
    )
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        raise ValueError(f"no weights for {listed(missing, 2)}")
    return model.eval()
