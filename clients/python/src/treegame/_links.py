"""A tree or a forest as links between the places of its nodes, and where its roots are."""

from typing import NamedTuple, Self

import numpy as np

from ._columns import Array, Column

GAP = -1


class Links(NamedTuple):
    ids: Array
    """Each node once, in ascending order. The other fields hold places in it."""
    listed: Array
    """The nodes in the first column."""
    sources: Array
    targets: Array
    unpaired: Array
    """The nodes that stand in a row alone, as a root does beside its empty parent."""

    @classmethod
    def of(cls, first: Column, second: Column) -> Self:
        gaps = np.array([first.gaps, second.gaps])
        places = np.full(gaps.shape, GAP)
        ids, places[~gaps] = _distinct(np.concatenate([first.filled(), second.filled()]))
        is_link = ~(first.gaps | second.gaps)
        alone = places[:, ~is_link].max(axis=0)
        sources, targets = places[0][is_link], places[1][is_link]
        return cls(ids, places[0][~first.gaps], sources, targets, alone[alone != GAP])

    def parents(self) -> Array | None:
        """Where all links lead up, or else all down: each node's parent. A root is its own."""
        for children, above in [(self.sources, self.targets), (self.targets, self.sources)]:
            parents = np.arange(len(self.ids))
            parents[children] = above
            is_child = parents != np.arange(len(self.ids))
            if is_child.sum() == len(children) and not is_child[self.unpaired].any():
                return parents
        return None

    def lowest_of_each_tree(self) -> Array:
        """An unpaired node counts as lower than any other."""
        order = np.argsort(~np.isin(np.arange(len(self.ids)), self.unpaired), kind="stable")
        lowest, ends = np.arange(len(order)), np.argsort(order)[[self.sources, self.targets]]
        # Each piece joins its lowest neighbor, which soon leaves one piece for each tree.
        while ((ends := lowest[ends])[0] != ends[1]).any():
            np.minimum.at(lowest, ends.max(axis=0), ends.min(axis=0))
            while (lowest != lowest[lowest]).any():
                lowest = lowest[lowest]
        return order[np.unique(lowest)]


def _distinct(ids: Array) -> tuple[Array, Array]:
    """`np.unique` with its inverse, which needs no sort where the ids lie close together."""
    if not len(ids) or int(ids.max()) - int(ids.min()) > 4 * len(ids):
        return np.unique(ids, return_inverse=True)
    offsets = ids - ids.min()
    is_used = np.zeros(offsets.max() + 1, bool)
    is_used[offsets] = True
    return np.flatnonzero(is_used) + ids.min(), (np.cumsum(is_used) - 1)[offsets]
