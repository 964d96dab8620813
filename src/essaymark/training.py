"""From a sheet of essays, some of them marked, to a model."""

from dataclasses import dataclass, field, replace

import numpy as np

from essaymark.arrays import Bools, Floats, Ints
from essaymark.calibration import Calibration
from essaymark.drift import moments
from essaymark.errors import EssaymarkError, listed
from essaymark.essays.prompts import prompt_key
from essaymark.essays.table import Essays
from essaymark.guards.screen import Guards
from essaymark.marker import RELIABLE_MARKS, WHOLE_SCALE_MARKS, Marker, Reach
from essaymark.methods import make_method, method_info
from essaymark.methods.protocol import Method, Training
from essaymark.model import Model, check_lengths, fingerprints
from essaymark.options import Options, text_for
from essaymark.plan import SHOWS_SCALE, STANDS_ALONE, Plan, read_scales
from essaymark.progress import Progress, silent
from essaymark.text.batch import Batch
from essaymark.text.language import language_of

FEWEST_MARKS = 3
PLAINLY_ONE_SCALE = 4  # prompts; that fewer share a scale may be chance


class NothingToLearnError(EssaymarkError):
    """A prompt's marks are too few, or all the same."""


class TooFewMarksError(NothingToLearnError):
    """A prompt has too few marks so far."""


def train(
    essays: Essays,
    options: Options | None = None,
    *,
    dev: Bools | None = None,
    plan: Plan | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn from the essays that have marks. `dev` names those that a method may select and calibrate on."""
    options = options or Options()
    settings = make_method(options.method, options.settings).settings.model_dump(mode="json")
    options = replace(options, settings=settings, scale=options.scale or essays.scale)
    check_lengths(essays.texts)
    plan = plan or read_scales(essays, options)
    trainer = _Trainer(essays, options, plan, plan.values(essays), dev, progress)
    markers, failures, unmarked = [], [], list[str]()
    for done, family in enumerate(plan.families):
        progress("Training", done, len(plan.families))
        for served, teachers in trainer.groups(family):
            try:
                markers.append(trainer.marker(served, teachers))
            except NothingToLearnError as error:
                failures.append(error)
                unmarked += served if isinstance(error, TooFewMarksError) else ()
    progress("Training", len(plan.families), len(plan.families))
    if not markers:
        failures.sort(key=lambda error: isinstance(error, TooFewMarksError))
        raise failures[0] if failures else TooFewMarksError("There are no essays to learn from.")
    learned = np.flatnonzero(~np.isnan(trainer.marks).all(axis=1))
    seen = np.unique(fingerprints(essays.texts[row] for row in learned))
    model = Model(plan.traits, options, tuple(markers), seen, held_out=trainer.held_out)
    notes = [
        *plan.notes,
        *trainer.notes,
        *(str(each) for each in failures if type(each) is NothingToLearnError),
    ]
    if unmarked:
        notes.append(
            f"Too few marks to learn the prompt {listed(unmarked)}. Mark some, or if all the prompts share a "
            "scale, give --prompt none."
        )
    return replace(model, notes=(*notes, *_cautions(model)))


@dataclass
class _Trainer:
    essays: Essays
    options: Options
    plan: Plan
    marks: Floats
    dev: Bools | None
    progress: Progress
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.positions = self.essays.by_prompt()
        self.held_out = np.full_like(self.marks, np.nan)
        self.is_blank = np.array([not text.strip() for text in self.essays.texts], bool)
        if len(blank := np.flatnonzero(self.is_blank & ~np.isnan(self.marks).all(axis=1))):
            rows = listed([self.essays.where(int(row)) for row in blank])
            self.notes.append(f"Left out of training, as marked but empty: {rows}.")
            self.marks[blank] = np.nan

    def groups(self, family: tuple[str, ...]) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """Pairs of the prompts that one marker will serve and the prompts that it learns from.

        The default method decides for every method, so that methods are compared on the same groups.
        """
        if len(family) == 1:
            return [(family, family)]
        alone = {prompt: self._errors((prompt,)) for prompt in family}
        apart = [prompt for prompt in family if np.isfinite(alone[prompt]).sum() >= RELIABLE_MARKS]
        if apart:
            together, separately = (
                self._errors(family),
                np.nansum([alone[prompt] for prompt in apart], axis=0),
            )
            compared = np.isfinite(together) & (separately > 0)
            if together[compared].sum() < separately[compared].sum():
                apart = [prompt for prompt in apart if np.isfinite(alone[prompt]).sum() >= STANDS_ALONE]
        rest = tuple(prompt for prompt in family if prompt not in apart)
        return [((prompt,), (prompt,)) for prompt in apart] + ([(rest, family)] if rest else [])

    def marker(self, served: tuple[str, ...], teachers: tuple[str, ...]) -> Marker:
        rows, columns, training = self._training(teachers, self.notes)
        method = make_method(self.options.method, self.options.settings)
        held_out = _fit_augmented(method, training) if self.options.augment else method.fit(training)
        own = np.isin(rows, self._rows(served))
        self.held_out[np.ix_(rows[own], columns)] = held_out[own]
        if len(teachers) > 1:
            self.notes.append(
                f"Learned the prompts {listed(teachers, 4)} together, as they seem to share the scale "
                f"{training.scales[0]}. The figures for {listed(served, 4)} are for them all. If their "
                "scales differ, put them in separate files."
            )
        as_published = bool(method_info(self.options.method).paper) and not self.options.guards
        return Marker(
            prompts=served,
            language=training.essays.language,
            columns=tuple(columns.tolist()),
            marked=tuple((~np.isnan(training.marks)).sum(axis=0).tolist()),
            method=method,
            calibrations=tuple(
                Calibration.fit(held_out[:, trait], training.marks[:, trait], scale, as_published)
                for trait, scale in enumerate(training.scales)
            ),
            guards=_guards(training, self.options.given(*teachers)) if self.options.guards else None,
            reach=self._reach(served, len(teachers), columns, training),
            baseline=self._baseline(served, rows, held_out, training),
        )

    def _baseline(
        self, prompts: tuple[str, ...], rows: Ints, held_out: Floats, training: Training
    ) -> dict[str, list[list[float]]]:
        lengths = np.array([len(self.essays.texts[row]) for row in rows])
        raw = np.clip(
            held_out, [each.low for each in training.scales], [each.high for each in training.scales]
        )
        own = {prompt: np.isin(rows, self._rows((prompt,))) for prompt in prompts}
        return {prompt_key(prompt): moments(lengths[its], raw[its]).tolist() for prompt, its in own.items()}

    def _rows(self, prompts: tuple[str, ...]) -> Ints:
        return np.array(sorted(row for prompt in prompts for row in self.positions.get(prompt, [])), int)

    def _errors(self, prompts: tuple[str, ...]) -> Floats:
        """Each essay's held-out squared error, in steps of the scale, with these prompts learned as one."""
        errors = np.full(len(self.marks), np.nan)
        try:
            rows, _, training = self._training(prompts, [])
        except NothingToLearnError:
            return errors
        misses = (make_method("default", {}).fit(training) - training.marks) / [
            each.step for each in training.scales
        ]
        errors[rows] = np.where(np.isnan(misses).all(axis=1), np.nan, np.nansum(misses**2, axis=1))
        return errors

    def _training(self, prompts: tuple[str, ...], notes: list[str]) -> tuple[Ints, Ints, Training]:
        rows = self._rows(prompts)
        problems = [self._problem(prompts, rows, column) for column in range(len(self.plan.traits))]
        columns = np.flatnonzero([problem is None for problem in problems])
        if not len(columns):
            raise next(problem for problem in problems if problem)
        notes += [
            str(problem) for problem, marks in zip(problems, self.marks[rows].T, strict=True)
            if problem and not np.isnan(marks).all()
        ]  # fmt: skip
        is_marked = ~np.isnan(self.marks[np.ix_(rows, columns)]).all(axis=1)
        rows, unmarked = rows[is_marked], rows[~is_marked & ~self.is_blank[rows]]
        texts = [self.essays.texts[row] for row in rows]
        training = Training(
            essays=Batch(texts, language_of(texts, self.options.language)),
            marks=self.marks[np.ix_(rows, columns)],
            scales=tuple(self.plan.scales[prompts[0]][self.plan.traits[column]] for column in columns),
            unmarked=[self.essays.texts[row] for row in unmarked],
            other_prompts=lambda: [
                self.essays.texts[row]
                for row in self._rows(tuple(set(self.positions) - set(prompts)))
                if not self.is_blank[row]
            ],
            question=text_for(self.options.question, prompts),
            source=text_for(self.options.source, prompts),
            dev=None if self.dev is None else self.dev[rows],
            seed=self.options.seed,
            progress=self.progress,
        )
        return rows, columns, training

    def _problem(self, prompts: tuple[str, ...], rows: Ints, column: int) -> NothingToLearnError | None:
        marks = self.marks[rows, column]
        marks = marks[~np.isnan(marks)]
        where = f"in '{self.plan.traits[column]}'" + (
            f" for prompt {listed(prompts)}" if any(prompts) else ""
        )
        if len(marks) < FEWEST_MARKS:
            return TooFewMarksError(
                f"Too few essays have both a text and a mark {where} to learn from ({len(marks)}). Mark "
                f"at least {RELIABLE_MARKS}, from weak to strong, or score with a trained model: -m MODEL."
            )
        if np.ptp(marks) == 0:
            return NothingToLearnError(
                f"Every marked essay has the same score {where}, so nothing can be learned about what makes "
                "one better than another. Mark some weaker and some stronger essays."
            )
        return None

    def _reach(
        self, prompts: tuple[str, ...], teachers: int, columns: Ints, training: Training
    ) -> dict[str, Reach]:
        # Letters from F are the whole scale, whichever of them were given.
        if self.options.scale is not None or all(scale.labels[:1] == ("F",) for scale in training.scales):
            return {}
        reach = {}
        for prompt in prompts:
            own = self.marks[np.ix_(self._rows((prompt,)), columns)]
            count = int((~np.isnan(own)).sum(axis=0).min())
            marks = own if count >= RELIABLE_MARKS else training.marks
            ends = [
                scale.snap([np.nanmin(column), np.nanmax(column)]).tolist()
                for scale, column in zip(training.scales, marks.T, strict=True)
            ]
            guessed = count < RELIABLE_MARKS and teachers < PLAINLY_ONE_SCALE
            reach[prompt_key(prompt)] = Reach(ends, len(marks), count >= SHOWS_SCALE, guessed)
        return reach


def _guards(training: Training, given: list[str]) -> Guards:
    marks = training.marks
    heights = (marks - [scale.low for scale in training.scales]) / np.nanstd(marks, axis=0)
    heights[marks <= np.nanquantile(marks, 0.01, axis=0, method="lower")] = 0  # as little as was ever given
    return Guards.fit(training.essays, np.nanmean(heights, axis=1), list(training.unmarked), given)


def _fit_augmented(method: Method, training: Training) -> Floats:
    """Fit with attacked copies of the essays added, and return held-out estimates for the real ones.

    A copy would give away its original's mark, so dev essays get no copies and only they are held out.
    """
    from essaymark.attacks.augment import adversarial_examples

    dev = training.dev_split()
    originals = training.take(np.flatnonzero(~dev))
    lowest = np.array([scale.low for scale in training.scales], float)
    texts, marks, _ = adversarial_examples(
        originals.essays.texts, originals.marks, lowest,
        question=training.question, source=training.source,
        language=training.essays.language, seed=training.seed,
    )  # fmt: skip
    held_out = method.fit(
        replace(
            training,
            essays=Batch([*training.essays.texts, *texts], training.essays.language),
            marks=np.vstack([training.marks, marks]),
            dev=np.append(dev, np.zeros(len(texts), bool)),
        )
    )
    return np.where(dev[:, None], held_out[: len(dev)], np.nan)


def _cautions(model: Model) -> list[str]:
    notes = model.warnings()
    for row in model.agreement:
        if row.marked < RELIABLE_MARKS:
            notes.append(
                f"{row.subject} has only {row.marked} marks, so every score goes to review. "
                f"Mark at least {RELIABLE_MARKS}; 20 are better."
            )
        if RELIABLE_MARKS <= row.marked < WHOLE_SCALE_MARKS:
            notes.append(
                f"With {row.marked} marks in {row.subject}, expect a score to differ from yours by about "
                f"{row.mean_error:.1f} on average. That figure is itself rough; more marks improve both."
            )
    return notes
