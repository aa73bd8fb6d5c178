"""The scheduling order and liveness, against reachability in random graphs."""

import random

import pytest

from equikern.ir import flow

NODES = 7


def graph(draw):
    """Nothing leads back to the entry, as in a kernel."""
    return {node: draw.sample(range(1, NODES), draw.randrange(3)) for node in range(NODES)}


def reached(edges, start, passes=lambda node: True):
    seen, pending = {start}, [start]
    while pending:
        node = pending.pop()
        fresh = set(edges[node]) - seen if passes(node) else set()
        seen |= fresh
        pending += fresh
    return seen


@pytest.mark.parametrize("seed", range(100))
def test_only_loops_lead_back_and_each_is_whole(seed):
    edges = graph(random.Random(seed))
    order = flow.schedule_order(0, edges)
    assert order[0] == 0
    assert sorted(order) == sorted(reached(edges, 0))
    for place, node in enumerate(order):
        loop = {other for other in reached(edges, node) if node in reached(edges, other)}
        assert reached(edges, node) & set(order[:place]) <= loop
        places = sorted(map(order.index, loop))
        assert places[-1] - places[0] == len(loop) - 1


@pytest.mark.parametrize("seed", range(100))
def test_a_register_is_live_if_a_path_reads_it_before_writing_it(seed):
    draw = random.Random(seed)
    edges = graph(draw)
    reads, writes = ([int(draw.random() < 0.3) for _ in edges] for _ in range(2))
    expected = [max(reads[other] for other in reached(edges, node, lambda n: not writes[n])) for node in edges]
    assert flow.liveness(reads, writes, list(edges.values())) == expected
