"""Each neural system's settings. A default is the published value, where there is one."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from essaymark.methods.protocol import Settings
from essaymark.methods.published.ease_features import EaseFeatureSettings


def _numbers(given: object) -> object:
    return given.split(",") if isinstance(given, str) else [given] if isinstance(given, int) else given


def _frozen(tuned: bool) -> bool:
    if tuned:
        raise ValueError("this network cannot train its word vectors")
    return tuned


Epochs = Annotated[int, Field(ge=1, le=10_000, description="Passes over the essays; the best on dev is kept")]
BatchSize = Annotated[int, Field(ge=1, le=4096, description="Essays in each step of training")]
Optimiser = Annotated[Literal["rmsprop", "adam"], Field(description="The optimiser")]
Epsilon = Annotated[float, Field(gt=0, le=1, description="The optimiser's epsilon")]
Clip = Annotated[float, Field(ge=0, description="The largest norm of a gradient; 0 for no limit")]
L2 = Annotated[float, Field(ge=0, le=100, description="The L2 penalty on weights")]
Units = Annotated[int, Field(ge=1, le=4096, description="Units in each recurrent layer")]
Dropout = Annotated[float, Field(ge=0, lt=1, description="The share of outputs dropped in training")]
Dimensions = Annotated[
    int, Field(ge=1, le=2048, description="The most dimensions of a word's vector; more are reduced by PCA")
]
Norm = Annotated[float, Field(gt=0, le=100, description="The norm that each vector is given")]
Words = Annotated[int, Field(ge=1, le=10**6, description="The most words that get a vector of their own")]
TuneVectors = Annotated[bool, Field(description="Train the word vectors further")]
Cell = Annotated[Literal["gru", "lstm", "rnn"], Field(description="The kind of recurrent layer")]
Bidirectional = Annotated[bool, Field(description="Read the essay backwards as well")]
Convolution = Annotated[bool, Field(description="Convolve the words before the recurrent layer")]


class LoopSettings(Settings):
    epochs: Epochs = 50
    patience: int = Field(0, ge=0, description="Stop after so many epochs with no gain on dev; 0 runs all")
    batch: BatchSize = 32
    optimiser: Optimiser = "adam"
    rate: float = Field(0.001, gt=0, le=1, description="The learning rate")
    rho: float = Field(0.9, gt=0, lt=1, description="How slowly RMSProp forgets")
    epsilon: Epsilon = 1e-7
    clip: Clip = 0
    l2: L2 = 0


class WordSettings(LoopSettings):
    vectors: str = Field("spacy", description="spacy, random, or the path of a word2vec or GloVe file")
    dimensions: Dimensions = 300
    norm: Norm = 1
    words: Words = 100_000
    tune_vectors: TuneVectors = False


class DelaesSettings(WordSettings):
    epochs: Epochs = 40
    batch: BatchSize = 128
    optimiser: Optimiser = "rmsprop"
    norm: Norm = 2
    tune_vectors: TuneVectors = True
    convolution: Convolution = True
    windows: Annotated[tuple[Annotated[int, Field(ge=1, le=20)], ...], BeforeValidator(_numbers)] = Field(
        (2, 3, 4), min_length=1, max_length=8, description="Each channel's window in words, as in 2,3,4"
    )
    filters: int = Field(100, ge=1, le=2048, description="Filters in each channel")
    pooling: Literal["local", "global"] = Field("local", description="Over `pool` words, or the whole essay")
    pool: int = Field(10, ge=1, le=1000, description="The words in each local maximum")
    cell: Cell = "gru"
    bidirectional: Bidirectional = True
    units: Units = 128
    dropout: Dropout = 0.4


class CnnGruSettings(DelaesSettings):
    bidirectional: Bidirectional = False


class CnnBiLstmSettings(DelaesSettings):
    cell: Cell = "lstm"


class CnnBiRnnSettings(DelaesSettings):
    cell: Cell = "rnn"


class BiLstmSettings(CnnBiLstmSettings):
    convolution: Convolution = False


class BiRnnSettings(CnnBiRnnSettings):
    convolution: Convolution = False


class LstmSettings(WordSettings):
    optimiser: Optimiser = "rmsprop"
    clip: Clip = 10
    dimensions: Dimensions = 50
    norm: Norm = 6
    words: Words = 4000
    tune_vectors: TuneVectors = True
    convolution: Convolution = False
    window: int = Field(3, ge=1, le=20, description="The convolution's window, in words")
    units: Units = 300
    dropout: Dropout = 0.5


class SkipFlowSettings(WordSettings):
    norm: Norm = 6
    units: Units = 50
    delta: int = Field(50, ge=1, le=10_000, description="The words between the two states of a pair")
    offset: int = Field(3, ge=0, le=10_000, description="The word at which the first pair starts")
    slices: int = Field(4, ge=1, le=64, description="Bilinear forms in the tensor layer")
    dense: int = Field(50, ge=1, le=4096, description="Units in the dense layer")


class MemorySettings(WordSettings):
    epochs: Epochs = 200
    clip: Clip = 10
    l2: L2 = 0.001
    tune_vectors: Annotated[bool, AfterValidator(_frozen)] = Field(
        False, description="This network's word vectors are frozen"
    )
    features: int = Field(100, ge=1, le=4096, description="The length of the query, keys and values")
    hops: int = Field(3, ge=1, le=16, description="How often the memory is read")
    estimate: Literal["expected", "likeliest"] = Field(
        "expected", description="The mean score under the softmax, or its likeliest"
    )


class TwoStageSettings(EaseFeatureSettings, LoopSettings):
    epochs: Epochs = 3
    epsilon: Epsilon = 1e-6
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="The encoder of sentences, on Hugging Face or in a folder; its second-last layer is used",
    )
    units: Units = 1024
    layers: int = Field(1, ge=1, le=8, description="Layers in each LSTM")
    bidirectional: Bidirectional = False
    negatives: float = Field(0.5, gt=0, le=1, description="Shuffled or off-topic examples for each essay")
    off_topic: Path | None = Field(None, description="A file of off-topic passages, between blank lines")
    parts: int = Field(2, ge=2, le=10, description="Stage one is trained once without each part")
    features: Literal["simple", "ease"] = Field("simple", description="What stage two is given as well")
    trees: int = Field(5000, ge=1, le=50_000, description="The most trees that XGBoost grows")
    depth: int = Field(6, ge=1, le=12, description="The depth of those trees")
    shrinkage: float = Field(0.001, gt=0, le=1, description="XGBoost's learning rate")
    subsample: float = Field(0.5, gt=0, le=1, description="The share of the essays that each tree sees")
    leaf: int = Field(20, ge=1, description="The fewest essays in a leaf, or a twentieth of them all if less")
