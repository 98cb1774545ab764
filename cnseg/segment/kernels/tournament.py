"""A priority queue over fixed slots, for the kernels that merge neighbours.

`tree[1]` is the slot with the least key, the first of them in a tie. After an edit here, delete the cached kernels.
"""

from __future__ import annotations

from cnseg.core.arrays import Floats, Ints
from cnseg.core.jit import inner


@inner
def _play(tree: Ints, keys: Floats, node: int) -> None:
    a, b = tree[2 * node], tree[2 * node + 1]
    tree[node] = a if keys[a] <= keys[b] else b


@inner
def tree_size(slots: int) -> int:
    size = 2
    while size < 2 * slots:
        size *= 2
    return size


@inner
def build(tree: Ints, keys: Floats) -> None:
    size = tree.size // 2
    for slot in range(size):
        tree[size + slot] = min(slot, keys.size - 1)
    for node in range(size - 1, 0, -1):
        _play(tree, keys, node)


@inner
def update(tree: Ints, keys: Floats, slot: int, key: float) -> None:
    """Give a slot a new key. The last slot also pads the tree, so its key must stay infinite."""
    keys[slot] = key
    node = (tree.size // 2 + slot) // 2
    while node:
        before = tree[node]
        _play(tree, keys, node)
        if tree[node] == before and before != slot:
            break
        node //= 2
