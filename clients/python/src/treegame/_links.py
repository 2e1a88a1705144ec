"""A tree or a forest as pairs of ids, and where its roots are."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(slots=True)
class Links:
    """Link i joins `sources[i]` and `targets[i]`."""

    sources: list[int]
    targets: list[int]
    unpaired: set[int]
    """The nodes that stand in a row alone, as a root does beside its empty parent."""

    @classmethod
    def of_columns(cls, first: list[Any], second: list[Any]) -> Self:
        if None not in first and None not in second:
            return cls(first, second, set())
        links = cls([], [], set())
        for source, target in zip(first, second, strict=True):
            if source is None or target is None:
                links.unpaired.update({source, target} - {None})
            else:
                links.sources.append(source)
                links.targets.append(target)
        return links

    def nodes(self) -> set[int]:
        return self.unpaired.union(self.sources, self.targets)

    def roots(self) -> list[int]:
        """Where the links all lead to, or else from. Failing that, `lowest_of_each_tree`."""
        for column in (self.sources, self.targets):
            children = set(column)
            if len(children) == len(column) and children.isdisjoint(self.unpaired):
                return sorted(self.nodes() - children)
        return self.lowest_of_each_tree()

    def lowest_of_each_tree(self) -> list[int]:
        """An unpaired node counts as lower than any other."""
        neighbors: dict[int, list[int]] = {node: [] for node in self.nodes()}
        for source, target in zip(self.sources, self.targets, strict=True):
            neighbors[source].append(target)
            neighbors[target].append(source)
        lowest = []
        for node in [*sorted(self.unpaired), *sorted(neighbors)]:
            if node in neighbors:
                lowest.append(node)
                reached = [node]
                while reached:
                    reached.extend(neighbors.pop(reached.pop(), ()))
        return lowest
