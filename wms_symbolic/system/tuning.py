"""Every number by which the search and the checker choose their way, each with its reason.

None of them changes a count or a verdict. Those of the last two groups say when the checker gives
up, and so can turn a refusal into a verdict. *Work* is in the units of the meter.
"""

from typing import NamedTuple


class Tuning(NamedTuple):
    # --- Prices: the work that is counted for each thing, beside 1 for each node that an image
    # builds. They were fitted to CPU times on 50 models, and most runs are within a factor of 3.
    image_price: int = 15  # the calls around an image, however small it is
    row_price: int = 15  # decoding a local state, and running a summand on it
    search_price: int = 600  # the same, if the summand needs the interpreter or a search
    slot_price: int = 40  # reading or writing one slot, in a result or a guarded evaluation
    guard_price: int = 4  # a condition that guarded evaluation tests, or a case that it lists
    round_price: int = 120  # per slot, for projecting and regrouping in a round of learning
    game_price: int = 60  # a step of the checker's own loops, between images
    data_price: float = 0.5  # a round of a loop or recursion on data, or an element of a new value
    # Measuring a diagram takes time too, so only one in so many is measured, and stands for all.
    sampling: int = 4

    # --- Learning
    batch_rows: int = 1000  # between two looks at the limits, which wait for them
    # Rows that a lesson takes before its first guarded evaluation, whose set-up they would repay.
    first_rows: int = 100
    # The least work that a guarded evaluation gets before it is given up, and the least per slot.
    guarded_work: int = 60_000
    guarded_work_per_slot: int = 9000
    # A guarded evaluation is done per alternative. Up to so many combinations of arguments, a map's
    # compiled function beats it; and of a slot with more values, only those still to do are read.
    few_cases: int = 64
    # Past so many pairs of input and row, most never occur, so only those that do are learnt.
    demand_rows: int = 20_000

    # --- Cells. A variable gets them when it has reached so many values:
    split_values: int = 150  # in all, since fewer are learnt at once anyway,
    split_values_per_round: int = 4  # per round, since cells do not pay in a narrow search,
    split_values_per_dense_cell: float = 1.5  # and per cell, if values use nearly all cells,
    split_values_per_sparse_cell: int = 10  # or if they do not.
    split_samples: int = 300  # values whose cells are counted and made; more show few new ones
    split_images: float = 2  # times the learning; past that a new start cannot pay, but for a hub
    # A variable with more cells lies below those that may select one, or a guard takes 2^n nodes.
    large_cells: int = 20
    # The work that cells get for setting up, on top of what whole values have had.
    head_start: int = 360_000

    # --- Relations
    small_agent: int = 3  # variables; the steps of a larger agent are kept apart by what they write
    group_nodes: int = 20_000  # steps are merged up to this size; past it, images slow down
    spare_nodes: int = 500  # so much growth of a relation is never held against a merge
    closure_bits: int = 11  # steps over more are not closed by squaring, which doubles the bits

    # --- Running ahead with the stepper, where a round of images would find only a few states
    # A round that finds no more is narrow, and a hub with twice as many is small.
    narrow_states: int = 32
    narrow_rounds: int = 12  # in a row; most searches start narrow, and soon widen
    ahead_states: int = 4000  # per run ahead, since all of them are then encoded one by one
    ahead_tries: int = 30_000  # rules tried in the walk around a hub, which must stay cheap

    # --- The order and the engine
    force_rounds: int = 30  # of improving the first order, each of which visits every rule
    reserve_bits: int = 6  # that a slot keeps for widening, since adding one walks all nodes
    look_work: int = 15_000  # between two looks at the size of the reached set, which take time
    sift_nodes: int = 4000  # a smaller diagram does not show that its order is bad
    sift_work_per_node: int = 60  # what a trial gets: about a pass over ten blocks
    # Images first take so many trials' work, since most searches end before a trial could pay. A
    # fifth will do once the diagram is so many times the sample, since reordering then gets dear.
    sift_delay: float = 5
    sift_urgency: float = 6
    # An order must leave at most this share of the nodes, since it may suit the relations less.
    sift_gain: float = 0.7
    sift_growth: float = 1.2  # a block is moved no further past this, as in Rudell's algorithm
    sift_swaps: int = 200  # of two bits in one move, which cannot be given up halfway
    # On the way to a better order, diagrams may grow so many times; small ones from this size.
    reorder_growth: int = 8
    reorder_nodes: int = 1 << 15
    # Entries in the cache of each engine in turn. A small one is quicker to make and to use.
    caches: tuple[int, ...] = (1 << 18, 1 << 21, 1 << 24)
    # Images must be so many times the learning, since a larger engine has to learn all again.
    move_images: float = 3

    # --- Early verdicts, from the states near the initial one
    first_turn: int = 2_500_000  # of exploring, before the first look: most models end sooner
    early_share: float = 0.6  # of a turn, for the look after it; its work is quicker than a turn's
    near_nodes: int = 500  # a neighbourhood grows to at least this size, since each costs a game

    # --- Quantifiers and parameters of formulas
    few_values: int = 16  # trying them all is cheaper than working out which are needed
    largest_sort: int = 1_000_000  # values of a finite sort that may all be tried
    samples: int = 512  # values that all quantifiers together try, in search of a witness
    own_samples: int = 4  # and that each one or each further argument of an input always gets
    first_instances: int = 512  # of fixpoints, before the first look for an answer
    # Parameters are taken to be unbounded past so many instances, and 16 more for each state.
    base_instances: int = 20_000
    most_instances: int = 500_000  # past which a game no longer fits in memory

    # --- Models with open inputs or errors, where a refusal must come within seconds
    input_samples: int = 100  # values that a formula's quantifiers together give to open inputs
    input_samplings: int = 3  # each takes one more argument of an input, or inputs that come later
    instance_work: int = 25_000  # instances of rules over all games, and 100 for each game
    approach_nodes: int = 200_000  # over all layers; past that, a first hole is no longer sought
    # How much more is explored once the verdict may depend on something unknown.
    spare_layers: int = 300
    spare_local_states: int = 2000
    spare_states: int = 50_000


TUNING = Tuning()
