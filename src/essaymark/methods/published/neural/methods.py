"""The neural systems as methods. PyTorch is imported only to train or to load one."""

from importlib import import_module
from typing import Any, ClassVar

from essaymark.arrays import State
from essaymark.methods.protocol import Training
from essaymark.methods.published.neural import settings
from essaymark.methods.single_trait import SingleTraitMethod, TraitModel
from essaymark.text.resources import require_published_extra


class Neural(SingleTraitMethod):
    stops_on_dev = True
    # "module:Class" in this package, with the class methods `fit` and `restore`.
    system: ClassVar[str]

    def fit_trait(self, training: Training, dev: Training | None) -> TraitModel:
        return self._system().fit(self.settings, training, dev)

    def restore_trait(self, state: State) -> TraitModel:
        return self._system().restore(self.settings, state)

    def _system(self) -> Any:
        require_published_extra("torch")
        module, name = self.system.split(":")
        return getattr(import_module(f"{__package__}.{module}"), name)


class Delaes(Neural):
    system = "delaes:DelaesNetwork"
    settings_type = settings.DelaesSettings


class CnnGru(Delaes):
    settings_type = settings.CnnGruSettings


class CnnBiLstm(Delaes):
    settings_type = settings.CnnBiLstmSettings


class CnnBiRnn(Delaes):
    settings_type = settings.CnnBiRnnSettings


class BiLstm(Delaes):
    settings_type = settings.BiLstmSettings


class BiRnn(Delaes):
    settings_type = settings.BiRnnSettings


class Lstm(Neural):
    system = "lstm:MeanLstm"
    settings_type = settings.LstmSettings


class SkipFlow(Neural):
    system = "skipflow:SkipFlowNetwork"
    settings_type = settings.SkipFlowSettings


class Memory(Neural):
    system = "memory:MemoryNetwork"
    settings_type = settings.MemorySettings


class TwoStage(Neural):
    system = "two_stage:TwoStageModel"
    settings_type = settings.TwoStageSettings
