"""Every number that the default method rests on."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Method:
    """The default method's constants. "Noise" is the standard error of a mean score.

    For an ablation, pass a changed copy: ``informed_toolbox(problem, method=Method(luck=0))``.
    """

    # The rankings
    ranking_rows: int = 2000  # a ranking sees a random sample of a longer table
    tree_work: float = 2e6  # trees x rows x tries a node; small tables get more trees
    fewest_trees: int = 60
    most_trees: int = 400
    focus_rounds: int = 2  # further forests, which try important features more often
    focus_floor: float = 0.15  # the importance that every feature keeps in those
    tree_floor: float = 0.3  # the importance that every feature keeps in the ridge model
    ranking_shrinkage: float = 0.1  # that model's least penalty, for each row
    coarse_share: float = 0.67  # of the features, that stay after a step of elimination
    fine_share: float = 0.88  # the same, once no more than fine_count are left
    fine_count: int = 100

    # The start
    start_test_rows: int = 1000  # once the folds tried hold so many, the rest add little
    start_folds: int = 20
    start_max_size: int = 1024  # the search may grow a subset beyond it
    start_racing_rows: int = 90  # that must be tested before any cell is dropped
    start_survival: float = 0.65  # the share of its cells that go on after each fold
    start_fewest_cells: int = 20  # that always go on
    noise_rows: float = 3  # for classes, the noise is at least so many rows' worth
    most_noise_floor: float = 0.01  # or this, if it is less
    choice_price: float = 0.75  # noises by which another kind of model must lead the first
    tolerance: float = 1.0  # paired noises that dropping features may cost
    narrow_rows: float = 5  # for each feature, from which a table is narrow
    related_z: float = 2.6  # standard errors of correlation that relate a feature to the target
    clear_loss: float = 3.0  # paired noises that keeping a narrow table's related features may cost
    small_subset: int = 30  # under a limit of so many features, say is multiplied by the size
    near_limit: float = 0.75  # a start of this share of max_features takes all of it
    most_room_lean: float = 3.0  # the highest power of the size that it is multiplied by
    temperature: float = 1.0  # a cell's say falls by e for a gap of so many times the noise
    valley: float = 1.25  # noises by which a dip in the scores parts two ranges of sizes
    lean_rows: int = 500  # with so many rows, a size's say is divided by the size
    most_lean: float = 2.0  # the highest power of the size that it is divided by
    fixed_lean: float = -0.2  # added to that power, unless the start chooses settings too
    tuned_lean: float = 0.35  # and where it does
    rank_jitter: float = 0.5  # the standard deviation of a first individual's log ranks
    size_jitter: float = 0.4  # and of its log size

    # The generations
    flip_rate: float = 0.05  # the share of its chosen bits that a child loses
    retune_share: float = 0.3  # of a joint search's children, whose settings mutate too
    luck: float = 8  # what picking a bit can add to a fitness by chance, in noise / √rows
    parent_share: float = 0.4  # a search of settings has few generations, so only its best breed
    cost_draws: int = 10  # tries at a child within the limit on cost
    thrifty_children: int = 60  # after so many, that limit grows with their number

    front_sizes: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20)  # seeded, and bred up to
    front_share: float = 0.35  # of the children, bred from the best subsets of those sizes

    # The final choice
    least_vote: float = 0.5  # the vote's least weight where the start has reached max_features
    even_rows: int = 250  # with so many rows, the search is trusted as much as the start
    clear_gain: float = 4  # noises of fitness, which overfitting hardly explains
    n_finalists: int = 5
    gap_price: float = 0.2  # the share of a gap to the training fitness that costs a finalist
    n_members: int = 12  # the most in a committee of n_members="auto"

    # Long tables
    sample_rows: int = 1500  # that a long table's folds train on; half as many test them
    sample_share: float = 0.75  # a table is long if that is less than this share of a fold
    contender_rows: int = 8000  # that close contenders train on, and are tested on
    fewest_of_a_class: int = 50  # in a sample, if the table has them
    doubling_price: float = 0.15  # noises that a contender with twice the features must gain
    setting_step: float = 3.0  # the factor by which a contender's settings differ


DEFAULT = Method()
