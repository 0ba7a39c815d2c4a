"""Choose the ranking, the size and the settings that a feature search starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evo.engine.problem import Problem
from evo.engine.runner import Runner
from evo.method.constants import DEFAULT, Method
from evo.method.grid import Choice, Floats, Grid
from evo.method.prior import Alleles, Prior, Subset
from evo.method.trials import Trials
from evo.objective.data import Fold
from evo.space import Categorical, MaskSpace, ParamSpace
from evo.space.masks import Bits


@dataclass(kw_only=True)
class FeatureProblem(Problem):
    """A problem with a mask, and with the folds on which its features can be ranked."""

    folds: Sequence[Fold] = field(repr=False)
    runner: Runner = field(repr=False)
    long_fold: Fold | None = field(default=None, repr=False)  # numbered after the folds
    _prior: Prior | None = field(default=None, init=False, repr=False)

    @property
    def masks(self) -> MaskSpace:
        assert self.space.masks is not None
        return self.space.masks

    @property
    def prior(self) -> Prior:
        """The feature ranking. It costs fits, so it is made only when asked for."""
        return self.find_prior(DEFAULT)

    def find_prior(self, method: Method) -> Prior:
        """Give the prior, making it by these constants if there is none yet."""
        if self._prior is None:
            # A model with a cost is too slow to try in several settings at every size.
            tried = self.first_settings[:1] if self.cost else self.first_settings
            params, seed = self.space.params, int(self.rng.integers(2**32))
            # Settings outside a narrowed space have no genes, and leave the model as it is given.
            settings = list(dict.fromkeys(filter(None, map(params.nearest, tried)))) or [()]
            trials = Trials(self.masks, self.folds, self.runner, seed, method)
            self._prior = Start(trials, settings, _kinds(params, settings)).prior(self.long_fold)
        return self._prior


class Start:
    """Runs the trials with each of some settings, and reads a `Prior` from them.

    ``kinds`` is as for `Grid`.
    """

    def __init__(self, trials: Trials, settings: Sequence[Alleles], kinds: Floats) -> None:
        self.trials, self.settings = trials, settings
        self.masks, self.method, self.n_rows = trials.masks, trials.method, len(trials.rows)
        self.is_tuned = len(settings) > 1
        self.has_classes = trials.data.classes is not None
        # Near a perfect score the folds agree, but a few rows' worth still means nothing.
        few_rows = min(self.method.noise_rows / self.n_rows, self.method.most_noise_floor)
        least_noise = few_rows if self.has_classes else 0
        self.grid = Grid(trials.merits(settings), trials.sizes, kinds, self.method, least_noise)

    def prior(self, long_fold: Fold | None) -> Prior:
        """Give what the search starts from."""
        masks, method, grid = self.masks, self.method, self.grid
        is_limited = masks.max_features < masks.n_features
        # Only a model that is tuned to them is unhurt by features that repeat one another.
        is_narrow = self.is_tuned and self.n_rows >= method.narrow_rows * masks.n_features
        choice = grid.choose(self.n_rows, wants_room=is_limited or not is_narrow)
        if is_limited and choice.size >= method.near_limit * masks.max_features:
            choice = choice._replace(size=masks.max_features)  # a mean of sizes never reaches it

        best, sheltered = self._subset(choice), np.zeros(masks.n_bits, bool)
        if is_narrow and self.has_classes:
            best, sheltered = self._with_related(choice) or (best, sheltered)
        long_order = None
        if long_fold is not None:
            ranks = [order.argsort() for order in self.trials.rank(long_fold.train, sampled=False)]
            long_order = np.min(ranks, axis=0).argsort(kind="stable")
        small_sizes = [size for size in method.front_sizes if size < best.size]
        return Prior(
            order=best.order,
            size=best.size,
            alleles=best.alleles,
            n_rows=self.n_rows,
            noise=grid.noise,
            constant=self.trials.constant(),
            sheltered=sheltered,
            smaller=[self._subset(grid.at_size(size)) for size in small_sizes],
            other_kinds=[self.settings[at] for at in grid.best_of_each_kind() if self.is_tuned],
            long_order=long_order,
        )

    def _subset(self, choice: Choice) -> Subset:
        alleles = self.settings[choice.settings] if self.is_tuned else ()
        return Subset(self.trials.orders[choice.ranking], choice.size, alleles)

    def _with_related(self, choice: Choice) -> tuple[Subset, Bits] | None:
        """Add the bits that are related to the classes, if there is room and no clear loss.

        Each may settle a row or two, which is less than a count of the folds' hits can show.
        """
        order, related = self.trials.orders[choice.ranking], self.trials.related()
        bits = self.masks.top(order, choice.size) | related
        size = self.masks.size(bits)
        if size > self.masks.max_features or not (larger := self.grid.enlarged(choice, size)):
            return None
        subset = self._subset(larger if size > choice.size else choice)
        return subset._replace(order=order[np.argsort(~bits[order], kind="stable")]), related


def _kinds(params: ParamSpace, settings: Sequence[Alleles]) -> Floats:
    if len(settings) == 1:
        return np.zeros((1, 1))
    return np.array(settings)[:, [isinstance(gene, Categorical) for gene in params.genes]]
