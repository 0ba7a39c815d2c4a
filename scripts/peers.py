"""Other libraries' searches, over evo's spaces. They need the `benchmark` extra."""

from collections.abc import Callable

from evo import Categorical, Integer, Layers

POPULATION = 30  # of sklearn-genetic-opt's selector


def tpe(score: Callable[[dict], float], space: dict, n_trials: int, seed: int) -> dict:
    """Give the best settings that Optuna's TPE finds."""
    import optuna

    def suggest(trial, name: str, dimension):
        if isinstance(dimension, Layers):
            depth = suggest(trial, "depth", dimension.depth)
            return tuple(suggest(trial, f"width{at}", dimension.width) for at in range(depth))
        if isinstance(dimension, Categorical):
            return trial.suggest_categorical(name, dimension.choices)
        draw = trial.suggest_int if isinstance(dimension, Integer) else trial.suggest_float
        return draw(name, dimension.low, dimension.high, log=dimension.log)

    def settings(trial) -> dict:
        params: dict = {}
        for name, dimension in space.items():
            if all(params[other] in values for other, values in dimension.only_if.items()):
                params[name] = suggest(trial, name, dimension)
        return params

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(lambda trial: score(settings(trial)), n_trials, catch=ValueError)
    return settings(optuna.trial.FixedTrial(study.best_params))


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
