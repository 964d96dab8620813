"""The default method's learner over a frozen pretrained encoder, averaged with the default method."""

from typing import Literal, Self

import numpy as np
from pydantic import Field

from essaymark.arrays import Floats, State, checked
from essaymark.errors import EssaymarkError
from essaymark.methods.default import Default, DefaultSettings, Length
from essaymark.methods.kernels import Kernel, RadialKernel
from essaymark.methods.protocol import Training
from essaymark.progress import Progress, silent
from essaymark.text.batch import Batch
from essaymark.text.encoder_files import find_encoder
from essaymark.text.encoding import FORMAT, TextEncoder

ENGLISH_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
# The default method's share of the average, and how many marks it takes to move that halfway to its best.
USUAL_SHARE, CONVICTION = 0.3, 300


class EncoderSettings(DefaultSettings):
    encoder: str | None = Field(
        None,
        description=f"A name on Hugging Face, or a folder. By default {ENGLISH_ENCODER} for English, "
        f"and {MULTILINGUAL_ENCODER} for other languages.",
    )
    layers: int = Field(6, ge=1, description="How many of the encoder's layers to run. The last is used.")
    precision: Literal["int8", "float32"] = Field("int8", description="The arithmetic of those layers")


class Encoder(Length):
    settings_type = EncoderSettings
    settings: EncoderSettings
    _progress: Progress = staticmethod(silent)

    def _parts(self) -> list[tuple[Kernel, float]]:
        return [*super()._parts(), (RadialKernel(self._encode, sharpness=0.2), 0.25)]

    def fit(self, training: Training) -> Floats:
        usual = ENGLISH_ENCODER if training.essays.language == "en" else MULTILINGUAL_ENCODER
        self._use(self.settings.encoder or usual)
        self._progress = training.progress
        try:
            own = super().fit(training)
        finally:
            self._progress = silent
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

    def _use(self, name: str, revision: str | None = None) -> None:
        int8 = self.settings.precision == "int8"
        self._encoder = TextEncoder(find_encoder(name, revision), self.settings.layers, int8)

    def _encode(self, essays: Batch) -> Floats:
        return self._encoder.encode(essays, self._progress)


def _best_share(gaps: Floats, errors: Floats) -> Floats:
    """For each trait, how far toward the default's held-out estimates the marks lie, by least squares."""
    best = np.nansum(gaps * errors, axis=0) / np.maximum(np.nansum(gaps**2, axis=0), 1e-12)
    marks = np.isfinite(gaps).sum(axis=0)
    return (marks * best.clip(0, 1) + CONVICTION * USUAL_SHARE) / (marks + CONVICTION)
