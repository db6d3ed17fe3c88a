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

    # --- Accounts and counts for a profile. They decide nothing, and add no work.
    first_samples: int = 4  # a listing counts its runs when its work has grown by one such part,
    sample_gap: int = 200_000  # or at the latest after so much work,
    sample_gap_per_run: int = 100  # and never after less for each program, which a count visits
    booked_rounds: int = 1009  # fewer go to the summand that completes them; no period divides it
    census_work: int = 300  # per place before the first count, which takes about 3 for each
    census_growth: float = 1.5  # of the work from one count to the next
    census_share: float = 1 / 400  # of the work so far, for projections or a walk over the nodes
    census_cells: int = 4  # variables in cells whose values are counted, each by a projection
    census_lag: int = 8  # a count from before one such part of the work says little about growth
    profile_nodes: int = 2_000_000  # a walk over more would take many seconds, and much memory
    last_census_work: int = 600_000  # for the nodes at a stop, well within the watchdog's patience

    # --- The search state by state
    packed_run_price: int = 3  # running a summand on a packed state, beside the values it tries
    packed_loop_price: int = 100  # the most for those values, since tests cut long loops short
    packed_table_price: int = 30  # making a table of steps
    listing_slice: int = 3000  # between two looks at the limits, which is about a millisecond
    # After at least so many states, a table is given up if it had no entry for this share of them.
    review_states: int = 2000
    useless_misses: float = 0.8

    # --- Sharing the work between the listing and the symbolic search
    listing_bytes: int = 3 << 30  # or half the memory limit; past it, only BDDs can finish
    least_turn: int = 20_000  # for BDDs, which take that long to start
    turn_growth: float = 1.2  # each turn ends with a count, so they get longer
    least_odds: float = 1 / 12  # BDDs often find little at first, and then very much
    # For so much work BDDs are favoured, whatever they find, if the space is broad,
    opening_work: int = 300_000
    # or if they have cells, whose steps are learnt or squared first and then find very much.
    cell_opening_work: int = 1_500_000
    # With so many agents, the listing is slow to start and slow for each state. It then waits until
    # BDDs have had this work for each. Projecting on them also overflows the smallest cache.
    many_agents: int = 100
    lead_per_agent: int = 3000
    # They must find states so many times faster for even odds, since their last ones come slowly.
    even_pace: float = 2
    learning_grace: int = 100_000  # past twice its turn, a round of learning may take this much

    # --- The BDD of a listing
    # A variable gets cells if it has a value for this share of the states, within these bounds.
    # With fewer values, it is soon learnt whole, and the diagram is mostly smaller that way.
    listed_split_share: float = 1 / 20
    listed_split_values: tuple[int, int] = (1000, 20_000)
    sample_states: int = 5000  # on which the order is sifted, if there are ten times as many
    sample_nodes: int = 15_000  # with fewer for each state, the sample shows no bad order
    traced_states: int = 20_000  # from here on, learning for a trace costs more than the listing
    sought_states: int = 1000  # of a trace's goal; more are narrowed down before they are decoded

    # --- The walk around a hub
    small_hub: int = 64  # local states, apart from its tables; with more, a walk shows too few
    walk_tries: int = 30_000  # rules tried, since the walk must stay cheap
    keeper_patience: int = 200  # states followed in search of a side table that would make a hub
    # A side table whose entries show at most so many values holds each in one slot. That takes far
    # fewer bits than their fields would.
    whole_entries: int = 32
    foreseen_outputs: int = 256  # of one summand, that are learnt before any state has them

    # --- Sweeps over the elements of a hub's table
    wide_rules: float = 0.25  # that touch several elements, per rule that touches one
    # Steps that are not learnt yet leave irregular sets, so sweeps learn early, but only after
    # images have taken so many times the work of the last learning.
    images_per_learning: float = 2

    # --- Relations
    small_agent: int = 3  # variables; the steps of a larger agent are kept apart by what they write
    group_nodes: int = 20_000  # steps are merged up to this size; past it, images slow down
    spare_nodes: int = 500  # so much growth of a relation is never held against a merge
    closure_bits: int = 11  # steps over more are not closed by squaring, which doubles the bits
    product_nodes: int = 5000  # by which a product of closures may outgrow the reached set

    # --- The order and the engine
    force_rounds: int = 30  # of improving the first order, each of which visits every rule
    reserve_bits: int = 6  # that a slot keeps for widening, since adding one walks all nodes
    look_work: int = 15_000  # between two looks at the size of the reached set, which take time
    look_work_per_node: int = 8  # and at least so much for each of its nodes
    sift_nodes: int = 4000  # a smaller diagram does not show that its order is bad
    sift_work_per_node: int = 60  # what a trial gets: about a pass over ten blocks
    # Images first take so many trials' work, since most searches end before a trial could pay. A
    # fifth will do once the diagram is so many times the sample, since reordering then gets dear.
    sift_delay: float = 5
    sift_patience: float = 0.2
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
    # Looking a new row up in the guard index costs as much as offering it to so many lessons.
    lessons_per_row: int = 8
    # Where an agent has so many times the variables that a summand reads, projecting by halves is
    # quicker than view by view, though it cannot skip what is learnt.
    narrow_views: int = 24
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
    first_total: int = 32  # up to which the size of a set or bag is counted, until more is reached

    # --- Numbers in binary
    counter_values: int = 8  # a counter that stays below is learnt sooner value by value
    listed_counter_values: int = 100  # the same, if some summand needs its values one by one
    trial_counter_values: int = 64  # one without a bound in the text is tried when it has so many
    sent_ahead: int = 1000  # values learnt before they are reached; never more than are known
    counter_factor: int = 256  # a product with a constant takes about that many nodes for a digit
    # Counters that only step together are interleaved if they have so many digits for each of them.
    digits_per_strand: int = 2

    # --- Saturation
    node_price: int = 8  # taking a node apart in Python, and building another
    # It beats chaining if a group spans at most this share of the bits on average.
    local_span: float = 0.3
    counter_span: float = 0.75  # the same where most bits are counters, which chaining crawls along
    hub_span: float = 0.12  # and around a hub, for which chaining has means of its own
    local_groups: int = 5  # with fewer, there is too little to save on
    many_groups: int = 100  # from here on, merging them is cheaper than one walk for each
    # A model with so many places is looked at after the first learning. Any other is chained for so
    # much work first, within which most end.
    many_places: int = 16
    first_choice: int = 20_000
    slice_work: int = 3000  # at least, between two pauses, each of which unwinds all levels
    memory_work: int = 30_000_000  # after which closed nodes are forgotten: some hundred megabytes

    # --- Learning ahead
    foresight_rounds: int = 8  # most searches of local steps end in fewer
    foreseen_states: int = 128  # per agent, and steps in a row; past that most guesses are wrong
    foreseen_steps: int = 12
    shared_values: int = 4  # variables of one sort with more are unlikely to have the same

    # --- Other orders for saturation
    heat_work: int = 300_000  # that each gets at first; less does not show which is better
    heat_growth: int = 3  # from heat to heat; the first is also so many times the learning
    refine_work: int = 200_000  # members of edges that shortening an order may visit
    written_span: float = 1.5  # times the shortest span, up to which the text's order takes part

    # --- Squaring
    long_chain: int = 64  # images of one node that find states; they cost about what squaring does
    chain_bits: int = 7  # a narrower variable cannot carry a long chain
    chain_nodes: int = 4000  # circuits stay below; squaring a larger relation may never return
    chain_log: int = 4  # a relation must double so often, or it is not worth having

    # --- Early verdicts, from the states near the initial one
    # Of exploring before the first look, and of a formula before the next: most end sooner.
    first_turn: int = 1_000_000
    slice_growth: int = 3  # a task that is cut short next gets so many times what it has had
    kept_closure_work: int = 30_000  # a cheaper closure is made again by a task that was cut short
    early_share: float = 0.2  # of the exploration's work, for looks, which a true invariant loses
    arena_price: int = 6  # for each of its nodes: what a formula does there beside images
    layer_growth: int = 10  # times the dearest layer so far, after which the next is given up
    # So many shares go to a formula whose trace may be endless, has one loop, has more, or is all
    # that it lacks. Most bugs are shallow, so they get fewer after so much work.
    early_shares: tuple[int, ...] = (2, 1, 5, 8)
    late_shares: tuple[int, ...] = (1, 1, 2, 4)
    early_work: int = 8_000_000
    # An image of a layer goes by the geometric mean of the layer's and the steps' nodes. Past the
    # first, each of the second adds 1 to the price of the layer's nodes, up to the third.
    cheap_layer: int = 5000
    layer_unit: int = 600
    layer_price: int = 80
    # Near the initial state few pairs of input and row occur, so `demand_rows` is divided by this.
    sparseness: int = 50
    # Cells come there only after so many times their learning in the search, or after this work.
    sparse_patience: int = 4
    sparse_work: int = 10_000_000
    near_nodes: int = 500  # a neighbourhood grows to at least this size, since each costs a game

    # --- Fixpoints and evidence
    few_states: int = 500_000  # up to which a closure takes all its steps in each image
    plain_closure_work: int = 300_000  # about what it takes to set up chaining with priorities
    bound_nodes: int = 3000  # of a condition that is built into steps, and multiplies their size
    rank_work_per_node: int = 100  # of the set that a saturation stays in: about what a rank costs
    rank_growth: int = 20  # times that work, or that set's nodes, past which a rank is given up
    rank_writers: int = 12  # groups that write one slot, each of which may double a rank's sources
    leap_rounds: int = 8  # most fixpoints end sooner, and a leap takes a closure
    leap_work_per_node: int = 300  # of all states, for plain rounds first: about a closure's work
    lasso_work: int = 1_000_000  # for a shortest loop or stem, before a longer one will do
    sieve_work: int = 50_000  # that a hull takes without a sieve: about the cost of a small one
    sieve_nodes: int = 30_000  # of the closure of one block: a job with a dozen fields has 10,000
    nearest_work: int = 300_000  # to try components by their distance, before a further one will do
    halfway_agents: int = 4  # that a loop leaves in mid-cycle; with more, the way back is wide
    homeward_nodes: int = 20_000  # in the layers that lead a loop's steps back to its start
    far_layers: int = 2000  # of a search for a path, which cost about what squaring may
    wide_nodes: int = 50_000  # over its layers, which cost about what trying a lower bound does
    equation_steps: int = 100  # kinds of them; a linear program with more takes seconds
    power_places: int = 8  # a squaring takes up to the cube of this many compositions
    power_nodes: int = 6000  # of a relation to compose, which takes up to the square of this
    least_power: int = 16  # steps in one image, to be worth the larger relation
    longest_trace: int = 10_000_000  # steps, which take minutes and several gigabytes
    longest_guess: int = 4096  # steps, all of which may be wasted

    # --- Logs
    following_price: int = 40  # a step, state or rule that is tried one at a time
    first_following: int = 40_000  # about what it takes to start on BDDs
    event_work: int = 1000  # for each event that fits, that way; on sets an event costs as much
    rival_share: float = 1 / 2  # of the beliefs' work, for another way while theirs is slow
    steady_lead: float = 4  # times their work, for single states while those keep ahead
    alternatives_work: int = 20_000_000  # for what could happen, once a line is known not to
    wide_belief: int = 3000  # nodes, from which the encoding matters more than what is learnt

    # --- Quantifiers, parameters and predicates of formulas
    long_sum: int = 4  # variables in a comparison; adders for fewer cost less than a walk in Python
    failed_search: int = 2000  # effort in one state, some milliseconds, that others must not repeat
    sum_work: int = 10_000_000  # for that walk; one that is longer still is left to adders
    few_values: int = 16  # trying them all is cheaper than working out which are needed
    largest_sort: int = 1_000_000  # values of a finite sort that may all be tried
    samples: int = 512  # values that all quantifiers together try, in search of a witness
    own_samples: int = 4  # and that each one or each further argument of an input always gets
    first_instances: int = 512  # of fixpoints, before the first look for an answer
    # Parameters are taken to be unbounded past so many instances, and 16 more for each state.
    base_instances: int = 20_000
    most_instances: int = 500_000  # past which a game no longer fits in memory

    # --- Coverage
    first_watch: int = 300_000  # before the first look at what has happened; small models end in it
    watch_growth: int = 3  # from look to look, so that all looks cost little beside the search
    merging_bits: int = 1  # of all control points together, that a fresh start must save
    told_values: int = 32  # of an action or a variable; more are neither listed nor compared
    detail_share: float = 0.2  # of the search's work, for the values that a reason names
    detail_work: int = 200_000  # and so much in any case

    # --- Linear time
    linear_parts: int = 50_000  # of a formula without its quantifiers, which take a second or two
    tester_work: int = 300_000  # ways to meet obligations that a tester compares in a few seconds
    tester_place_price: int = 30  # in such ways, for the images that each of its places costs
    few_obligations: int = 3  # each may double a tester, so any more join only when they are needed
    unfair_prefixes: int = 8  # bad ones that are tried for a fair continuation, for a hull each
    longest_continuation: int = 2000  # steps after a bad prefix; more would only bury it
    detour_work: int = 200_000  # steps times agents and claims, to shorten a lasso: 0.2 seconds
    extra_work: int = 1_500_000  # for notes, or a loop after a bad prefix: the verdict waits for it

    # --- Refinement
    pair_price: int = 5  # a state's steps with their labels, beside the look-ups that miss
    local_run: int = 32  # local states that an agent's own silent steps pass at once, at most
    merged_nodes: int = 50  # new ones in a silent closure, from which its cycles are worth merging
    asked_candidates: int = 10_000  # values of an input, past which the model's label gives one
    antichain_length: int = 12  # subsets that a new one is compared with; more seldom cover it
    near_opening: int = 15_000  # for a flaw near the start, or a tiny model, before any BDD is made
    symbolic_opening: int = 150_000  # in which a search on BDDs mostly shows whether it will win
    narrow_opening: int = 500_000  # the same for a deep model, whose exploration lists for longer
    side_share: float = 1 / 16  # of the work, for a search of the product that is not favoured
    looking_start: int = 500_000  # of an exploration, before its first layers are tried on sets
    looking_share: float = 1 / 4  # of its work, that these get from then on
    unfolded_arcs: int = 5000  # of a subset automaton that is made whole, to search from both ends

    # --- Models with open inputs or errors, where a refusal must come within seconds
    input_samples: int = 100  # values that a formula's quantifiers together give to open inputs
    input_samplings: int = 3  # each takes one more argument of an input, or inputs that come later
    instance_work: int = 25_000  # instances of rules over all games, and 100 for each game
    approach_nodes: int = 200_000  # over all layers; past that, a first hole is no longer sought
    # How much more is explored once the verdict may depend on something unknown.
    spare_layers: int = 300
    spare_local_states: int = 2000
    spare_states: int = 50_000

    # --- Saving. A long run saves after about half a minute, and then after each further eighth.
    save_work: int = 100_000_000
    save_share: float = 1 / 8
    save_pause: int = 20  # times the work of the last save, so that saving takes a small share


TUNING = Tuning()
