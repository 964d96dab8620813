"""The default method's learner, over what a frozen pretrained encoder makes of each essay."""

from typing import Literal, Self

from pydantic import Field

from essaymark.arrays import Floats, State
from essaymark.errors import EssaymarkError
from essaymark.methods.default import Length
from essaymark.methods.kernels import Kernel, RadialKernel
from essaymark.methods.protocol import Settings, Training
from essaymark.progress import Progress, silent
from essaymark.text.batch import Batch
from essaymark.text.encoder_files import find_encoder
from essaymark.text.encoding import FORMAT, TextEncoder

ENGLISH_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"


class EncoderSettings(Settings):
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
            return super().fit(training)
        finally:
            self._progress = silent

    def state(self) -> State:
        files = self._encoder.files
        encoder = {"name": files.name, "revision": files.revision, "format": FORMAT}
        return {**super().state(), "encoder": encoder}

    def restore(self, state: State) -> Self:
        if state["encoder"]["format"] != FORMAT:
            raise EssaymarkError(
                "This model's essays were encoded by another version of essaymark. Train again."
            )
        self._use(state["encoder"]["name"], state["encoder"]["revision"])
        return super().restore(state)

    def _use(self, name: str, revision: str | None = None) -> None:
        int8 = self.settings.precision == "int8"
        self._encoder = TextEncoder(find_encoder(name, revision), self.settings.layers, int8)

    def _encode(self, essays: Batch) -> Floats:
        return self._encoder.encode(essays, self._progress)
