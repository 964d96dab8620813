"""The default method's learner over a frozen pretrained encoder, averaged with the default method."""

from collections.abc import Callable
from typing import Literal, Self

import numpy as np
from pydantic import Field

from essaymark.arrays import Floats, State, checked
from essaymark.errors import EssaymarkError
from essaymark.methods.default import Default, DefaultSettings, Length
from essaymark.methods.focus import Focus, FocusedKernel
from essaymark.methods.kernels import Kernel
from essaymark.methods.protocol import Training
from essaymark.text.batch import Batch
from essaymark.text.encoder_files import find_encoder
from essaymark.text.encoding import FORMAT, Encodings, TextEncoder

ENGLISH_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
# The default method's share of the average, and how many marks it takes to move that halfway to its best.
USUAL_SHARE, CONVICTION = 0.3, 300
MARKS_TO_FOCUS = 50  # fewer choose the columns by chance


class EncoderSettings(DefaultSettings):
    encoder: str | None = Field(
        None,
        description=f"A name on Hugging Face, or a folder. By default {ENGLISH_ENCODER} for English, "
        f"and {MULTILINGUAL_ENCODER} for other languages.",
    )
    layers: int | None = Field(
        None, ge=1, description="How many of the encoder's layers to run; by default, two thirds of them"
    )
    precision: Literal["int8", "float32"] = Field("int8", description="The arithmetic of those layers")


class Encoder(Length):
    settings_type = EncoderSettings
    settings: EncoderSettings
    _encode: Callable[[Batch], Encodings]

    def _parts(self) -> list[tuple[Kernel, float]]:
        self._focused = FocusedKernel(lambda essays: self._encode(essays).averages)
        return [*super()._parts(), (self._focused, 0.25)]

    def fit(self, training: Training) -> Floats:
        usual = ENGLISH_ENCODER if training.essays.language == "en" else MULTILINGUAL_ENCODER
        self._use(self.settings.encoder or usual)
        own = self._fit_focused(training)
        self._default = Default(self.settings)
        gaps = self._default.fit(training) - own
        self._default_share = _best_share(gaps, training.marks - own)
        return own + self._default_share * gaps

    def predict(self, essays: Batch) -> Floats:
        own = super().predict(essays)
        return own + self._default_share * (self._default.predict(essays) - own)

    def state(self) -> State:
        files = self._encoder.files
        encoder = {"name": files.name, "revision": files.revision, "format": FORMAT}
        default = {"default": self._default.state(), "default_share": self._default_share}
        return {**super().state(), "encoder": encoder, **default}

    def restore(self, state: State) -> Self:
        if state["encoder"]["format"] != FORMAT:
            raise EssaymarkError(
                "This model's essays were encoded by another version of essaymark. Train again."
            )
        self._use(state["encoder"]["name"], state["encoder"]["revision"])
        super().restore(state)
        self._default = Default(self.settings).restore(state["default"])
        self._default_share = checked(state["default_share"], np.float64, len(self._centre))
        return self

    def _fit_focused(self, training: Training) -> Floats:
        """A first fit, on the last layer's output, shows where a second should look."""
        encodings = self._encoder.encode(training.essays, training.progress)
        self._encode = lambda _: encodings
        self._focused.focus = Focus.even(encodings.width)
        held_out = super().fit(training)
        guides = held_out[:, np.isfinite(held_out).sum(axis=0) >= MARKS_TO_FOCUS]
        if guides.size:
            self._focused.focus = Focus.learn(encodings.averages, training.essays.lengths, guides)
            held_out = super().fit(training)
        self._encode = self._encoder.encode
        return held_out

    def _use(self, name: str, revision: str | None = None) -> None:
        int8 = self.settings.precision == "int8"
        self._encoder = TextEncoder(find_encoder(name, revision), self.settings.layers, int8)
        self._encode = self._encoder.encode


def _best_share(gaps: Floats, errors: Floats) -> Floats:
    """For each trait, how far toward the default's held-out estimates the marks lie, by least squares."""
    best = np.nansum(gaps * errors, axis=0) / np.maximum(np.nansum(gaps**2, axis=0), 1e-12)
    marks = np.isfinite(gaps).sum(axis=0)
    return (marks * best.clip(0, 1) + CONVICTION * USUAL_SHARE) / (marks + CONVICTION)
