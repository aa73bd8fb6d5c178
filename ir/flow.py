"""Control flow: an order of blocks in which threads meet again, and the registers that are live where they do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node")


def schedule_order(entry: Node, successors: Mapping[Node, Sequence[Node]]) -> list[Node]:
    """The reachable nodes, each after those that lead to it, and each loop whole before what follows it.

    Running the threads that are earliest in this order lets them catch up with the others at every join.
    """
    order: list[Node] = []
    pending = [(entry, set(successors))]
    while pending:
        head, members = pending.pop()
        order.append(head)
        pending += reversed(_components(head, members, successors)[1:])
    return order


def _components(head: Node, members: set[Node], edges: Mapping[Node, Sequence[Node]]) -> list[tuple[Node, set[Node]]]:
    """Kosaraju's strong components in topological order, with the edges back to `head` cut."""
    finished, seen = [], {head}
    predecessors: dict[Node, list[Node]] = {}
    stack = [(head, iter(reversed(edges[head])))]
    while stack:
        node, rest = stack[-1]
        for target in rest:
            if target in members and target != head:
                predecessors.setdefault(target, []).append(node)
                if target not in seen:
                    seen.add(target)
                    stack.append((target, iter(reversed(edges[target]))))
                    break
        else:
            finished.append(stack.pop()[0])
    components = []
    for root in reversed(finished):
        if root in seen:
            component, pending = set(), [root]
            while pending:
                if (node := pending.pop()) in seen:
                    seen.remove(node)
                    component.add(node)
                    pending += predecessors.get(node, ())
            components.append((root, component))
    return components


def liveness(reads: Sequence[int], writes: Sequence[int], successors: Sequence[Sequence[int]]) -> list[int]:
    """The registers live on entry to each node, from those that it reads first and surely writes. All are masks."""
    live = list(reads)
    changed = True
    while changed:
        changed = False
        for node in reversed(range(len(live))):
            entry = live[node]
            for target in successors[node]:
                entry |= live[target] & ~writes[node]
            changed |= entry != live[node]
            live[node] = entry
    return live
