"""The two graph partitions, against their definitions as plain fixpoints."""

import random

import pytest

from wms_symbolic.network.agents.refinement import coarsest_partition, finest_partition


def graph(seed):
    choose = random.Random(seed)
    size = choose.randint(1, 12)
    labels = {node: choose.choice([0, 1, 1, 1, 2]) for node in range(size)}
    return labels, {node: choose.choices(range(size), k=labels[node]) for node in labels}


def fixpoint(labels, successors, pairs):
    while True:
        new = {
            (one, other)
            for one in labels
            for other in labels
            if labels[one] == labels[other]
            and (one == other or set(zip(successors[one], successors[other], strict=True)) <= pairs)
        }
        if new == pairs:
            return {node: min(one for one, other in pairs if other == node) for node in labels}
        pairs = new


@pytest.mark.parametrize("partition", [coarsest_partition, finest_partition])
def test_a_partition_is_the_greatest_or_least_fixpoint(partition):
    for seed in range(500):
        labels, successors = graph(seed)
        everything = {(one, other) for one in labels for other in labels}
        start = everything if partition is coarsest_partition else set()
        assert partition(labels, successors) == fixpoint(labels, successors, start), seed
