"""A tree's links between ids, with a class for each form in which the service takes them.

The service checks that they make a tree. Only what it cannot know is worked out here: which column
holds the parents, which roots have no row, and where a forest is to be joined.
"""

from functools import cached_property

import numpy as np

from ._beside import Rows
from ._columns import Column, Values, as_list, extended
from ._errors import FOREST_HINT, Error
from ._keys import Keys
from .v1 import treegame_pb2 as pb

# What exports and `astype(str)` put for the root's parent, in lower case.
NO_PARENT = {"-1", "", "-", "nan", "none", "null", "na", "n/a", "<na>", "\\n"}


class Shape:
    """The nodes, which weights and masks refer to. A subclass adds the links."""

    root: int | None = None
    is_root_added = False

    def __init__(self, keys: Keys, ids: Values, rows: Rows | None = None) -> None:
        """`ids` has each node: first those of `rows` in their order, and an added root last."""
        self.keys, self.ids, self.rows = keys, ids, rows

    def __len__(self) -> int:
        return len(self.ids)

    def join(self) -> None:
        """Hangs the trees of a forest from a new node. One tree stays as it is."""

    def encode(self, request: pb.OpenRequest, points: Values | None) -> bytes:
        """`request`, with the links and with each id's points added to its tree."""
        if points is not None:
            weights = request.tree.weights
            for id, weight in zip(as_list(self.ids), as_list(points), strict=True):
                weights[id] = weight
        return request.SerializeToString()

    def _add_root(self) -> int:
        self.keys, self.root = self.keys.with_root(self.ids)
        self.ids, self.is_root_added = extended(self.ids, [self.root]), True
        return self.root


class LevelOrder(Shape):
    def __init__(self, keys: Keys, ids: Values, text: str, rows: Rows | None = None) -> None:
        super().__init__(keys, ids, rows)
        self._text, self.root = text, int(ids[0]) if len(ids) else None

    def encode(self, request: pb.OpenRequest, points: Values | None) -> bytes:
        request.tree.level_order = self._text
        return super().encode(request, points)


class Table(Shape):
    """A parent for each node. The root is its own."""

    def __init__(
        self, keys: Keys, nodes: Column, parents: Column, rows: Rows | None, are_edges: bool = False
    ) -> None:
        super().__init__(keys, nodes.values, rows)
        self._are_edges = are_edges
        self._parents = parents.values.copy()
        for row in parents.gaps:
            self._parents[row] = self.ids[row]
        self._root_rows = _equal_rows(self.ids, self._parents)
        if not self._root_rows:
            self._add_rows_for_roots()
        if len(self._root_rows) == 1:
            self.root = int(self.ids[self._root_rows[0]])

    def _add_rows_for_roots(self) -> None:
        roots = _absent(self._parents, self.ids)
        for id in roots:
            self._check_root(id)
        self._root_rows += range(len(self.ids), len(self.ids) + len(roots))
        self.ids, self._parents = extended(self.ids, roots), extended(self._parents, roots)

    def _check_root(self, id: int) -> None:
        """Refuses a parent that has no row, if it may be a slip and not a node."""
        key = self.keys.key(id)
        word = str(key).strip().removesuffix(".0")
        # As in a file, 0 is the root of edges, or of several rows.
        may_be_none = word == "0" and not self._are_edges and as_list(self._parents).count(id) == 1
        if may_be_none or word.lower() in NO_PARENT:
            advice = 'if it means "no parent", put None in its place'
        elif word != str(key) and self.keys.find(word) is not None:
            advice = f"if it means node {word!r}, spell it so"
        else:
            return
        advice += "; if it is a node, give it a row or pass pairs, as in Tree(zip(a, b))"
        raise Error("AMBIGUOUS_TREE", f"the parent {key!r} has no row: {advice}", "parents")

    def join(self) -> None:
        self._add_rows_for_roots()
        if len(self._root_rows) > 1:
            self._parents = extended(self._parents, [root := self._add_root()])
            for row in self._root_rows:
                self._parents[row] = root

    def encode(self, request: pb.OpenRequest, points: Values | None) -> bytes:
        columns = request.tree.columns
        arrays: list[bytes | memoryview] = []
        for name, values in (("ids", self.ids), ("parents", self._parents), ("weights", points)):
            if isinstance(values, list):
                getattr(columns, name).extend(values)
            elif values is not None:
                # Written here, as protobuf would take an array's numbers one at a time.
                content = np.ascontiguousarray(values, "<i8").view(np.uint8).data
                arrays += _field(columns.DESCRIPTOR.fields_by_name[name].number, [content])
        if not arrays:
            return request.SerializeToString()
        rest = request.tree.SerializeToString()
        return tree_field(rest, *_field(pb.Tree.COLUMNS_FIELD_NUMBER, arrays))


class Pairs(Shape):
    """Links with no direction. A node beside a gap is a root, or has no link.

    Only weights, masks and forests need `ids` and `rows`, so those are worked out on demand.
    """

    def __init__(self, keys: Keys, first: Column, second: Column, rows: Rows | None) -> None:
        self.keys, self._first, self._second, self._rows = keys, first, second, rows
        self._sources, self._targets = sources, targets = first.cells(), second.cells()
        self._unpaired: set[int] = set()
        if first.gaps or second.gaps:
            halves = sorted({*first.gaps, *second.gaps})
            self._unpaired = {it for row in halves for it in (sources[row], targets[row])} - {None}
            self._sources, self._targets = (it.without(halves).cells() for it in (first, second))

    def __len__(self) -> int:
        return len(self._sources) + 1

    @cached_property
    def ids(self) -> Values:  # type: ignore[override]
        nodes = dict.fromkeys(self._first.cells() + self._second.cells())
        nodes.pop(None, None)
        return list(nodes)

    @cached_property
    def rows(self) -> Rows | None:  # type: ignore[override]
        return None if _repeats(self._first.without(self._first.gaps).values) else self._rows

    def join(self) -> None:
        if len(roots := self._ends() or self._lowest_of_each_tree()) > 1:
            self._sources = self._sources + roots
            self._targets = self._targets + [self._add_root()] * len(roots)

    def _ends(self) -> list[int]:
        """The nodes that all pairs lead to, or else from. Empty if the pairs go both ways."""
        for children in (set(self._sources), set(self._targets)):
            if len(children) == len(self._sources) and children.isdisjoint(self._unpaired):
                return sorted(set(self.ids) - children)
        return []

    def _lowest_of_each_tree(self) -> list[int]:
        """An unpaired node counts as lower than any other."""
        neighbors: dict[int, list[int]] = {node: [] for node in self.ids}
        for source, target in zip(self._sources, self._targets, strict=True):
            neighbors[source].append(target)
            neighbors[target].append(source)
        lowest = []
        for node in sorted(self._unpaired) + sorted(neighbors):
            if node in neighbors:
                lowest.append(node)
                reached = [node]
                while reached:
                    reached += neighbors.pop(reached.pop(), ())
        return lowest

    def encode(self, request: pb.OpenRequest, points: Values | None) -> bytes:
        # Edges would leave such a node out, and the answer would be about another tree.
        if self._unpaired and (alone := self._unpaired.difference(self._sources, self._targets)):
            fault = f"node {self.keys.key(min(alone))!r} is linked to no other; {FOREST_HINT}"
            raise Error("DISCONNECTED", fault, "tree.edges")
        edges = request.tree.edges
        edges.sources.extend(self._sources)
        edges.targets.extend(self._targets)
        return super().encode(request, points)


def of_pairs(keys: Keys, first: Column, second: Column, rows: Rows | None) -> Shape:
    """Edges cannot hold a tree of one node, so pairs with no link at all are a table of roots."""
    if len(pairs := Pairs(keys, first, second, rows)) > 1:
        return pairs
    nodes = Column(pairs.ids, [], {int})
    return Table(keys, nodes, nodes, pairs.rows)


def of_columns(keys: Keys, first: Column, second: Column, rows: Rows) -> Shape:
    """The parents are the second column, unless only the first can be them."""
    if first.gaps:
        blank = sorted(set(first.gaps).intersection(second.gaps))
        if (nameless := set(first.gaps).difference(blank)) and (
            second.gaps != blank or _repeats(second.without(blank).values)
        ):
            parent = keys.key(int(second.values[row := min(nameless)]))
            fault = f"row {row} has the parent {parent!r} but no node: fill it in, or drop the row"
            raise Error("MISSING_ID", fault, f"nodes[{row}]")
        first, second = first.without(blank), second.without(blank)
    if first.gaps or (not second.gaps and _repeats(first.values)):
        if not _repeats(second.values):
            return Table(keys, second, first, None, are_edges=True)
        if not _equal_rows(first.values, second.values):  # An edge list, as networkx writes one.
            return Pairs(keys, first, second, None)
    return Table(keys, first, second, rows)


def _repeats(ids: Values) -> bool:
    if isinstance(ids, list):
        return len(set(ids)) < len(ids)
    return not np.diff(np.sort(ids)).all()


def _equal_rows(ids: Values, others: Values) -> list[int]:
    if isinstance(ids, list):
        return [row for row, id in enumerate(ids) if id == others[row]]
    return as_list(np.flatnonzero(ids == others))


def _absent(ids: Values, among: Values) -> list[int]:
    """The distinct `ids` that are not `among` the others, in ascending order."""
    if isinstance(ids, list):
        return sorted(set(ids).difference(as_list(among)))
    return as_list(np.unique(ids[~np.isin(ids, among)]))


def tree_field(*parts: bytes | memoryview) -> bytes:
    """An encoded `Tree`, as the field `tree` of any request."""
    return b"".join(_field(pb.OpenRequest.TREE_FIELD_NUMBER, list(parts)))


def _field(number: int, parts: list[bytes | memoryview]) -> list[bytes | memoryview]:
    """Puts a field's key and length before its content."""
    head, size = [number << 3 | 2], sum(map(len, parts))
    while size >= 0x80:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return [bytes([*head, size]), *parts]
