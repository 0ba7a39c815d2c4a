"""Other libraries' searches. They need the `benchmark` extra."""

from collections.abc import Callable

POPULATION = 30  # of sklearn-genetic-opt's selector


def genetic_selector(model, folds, scoring: Callable, seed: int, generations: int = 16):
    """Give sklearn-genetic-opt's selector. 16 generations make about 1,000 evaluations."""
    from sklearn_genetic import GAFeatureSelectionCV

    return GAFeatureSelectionCV(
        model,
        cv=folds,
        scoring=scoring,
        population_size=POPULATION,
        generations=generations,
        verbose=False,
        random_state=seed,
    )
