"""A file's tree, as the service reads it, under the file's own keys."""

import gzip
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.wrappers_pb2 import BytesValue

from ._errors import Error, Reading
from ._keys import ADDED_ROOT, Key, Keys, Names
from ._links import Shape, tree_field
from ._servers import Call, Refusal, Servers
from ._tree import Tree, blocked_ids
from ._weights import Unit
from .v1 import treegame_pb2 as pb

OPTIONS = pb.ParseOptions.DESCRIPTOR.fields_by_name
# Protobuf's limit, less room for the options.
MAX_FILE_BYTES = 2**31 - 2**16
LIMITS = {"ANSWER_TOO_LARGE", "MESSAGE_TOO_LARGE", "TOO_MANY_NODES", "EXCEEDS_MEMORY_BUDGET"}
# A file's tree is valid, so only a move can be at fault, as in "node 3 is blocked".
MENTION = r"(?<=node )-?\d+"


def read_file(
    servers: Servers, path: Path, blocked: Iterable[Key] | None, options: dict[str, Any]
) -> tuple[Tree, list[str]]:
    """Returns the notes too."""
    request = pb.ParseTreeRequest(options=_options(options), data=_content(path))
    answer = Call(servers, "ParseTree", request.SerializeToString(), BytesValue).result()
    if isinstance(answer, Refusal):
        raise _explained(answer, path, is_local=servers.local is not None)
    # The tree is only to be sent back, so it is not decoded. It is the answer's field 1, which a
    # BytesValue calls `value`. Protobuf keeps the other fields as unknown, and writes them again.
    encoded = answer.value
    answer.ClearField("value")
    parsed = pb.ParseTreeResponse.FromString(answer.SerializeToString())

    tree = Tree.__new__(Tree)
    if parsed.labels or parsed.names:
        tree._keys, tree._names = _keys_and_names(parsed, pb.Tree.FromString(encoded))
    ids = [] if blocked is None else blocked_ids(Shape(tree._keys, []), blocked)
    tree._content = tree_field(encoded, pb.Tree(blocked=ids).SerializeToString())
    tree._unit, tree._summary = Unit(parsed.weight_decimals, Decimal), parsed.summary
    tree.options = _keywords(parsed.options)
    return tree, [f"{path}: {note}" for note in parsed.notes]


def _content(path: Path) -> bytes:
    if path.stat().st_size <= MAX_FILE_BYTES:
        content = path.read_bytes()
        if path.suffix.lower() == ".gz":
            content = _inflated(content, path)
        if len(content) <= MAX_FILE_BYTES:
            return content
    fault = "no request holds 2 GiB: load the two columns of links, and pass them as Tree(a, b)"
    raise Error("MESSAGE_TOO_LARGE", f"{path}: {fault}")


def _inflated(content: bytes, path: Path) -> bytes:
    try:
        return gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Error("UNREADABLE_TREE", f"{path}: this is no whole gzip file: {error}") from None


def _options(given: dict[str, Any]) -> pb.ParseOptions:
    fields: dict[str, Any] = {}
    for name, value in given.items():
        if name not in OPTIONS:
            raise TypeError(f"read() has no option {name!r}: it has blocked, {', '.join(OPTIONS)}")
        if value is None or name == "tree_number":
            fields[name] = value
        elif name in ("header", "rolled_up"):
            fields[name] = {"yes": True, "no": False}.get(value, value)
        elif isinstance(value, list | tuple):
            fields[name] = ",".join(map(str, value))
        else:
            fields[name] = str(value)
    return pb.ParseOptions(**fields)


def _keywords(options: pb.ParseOptions) -> dict[str, Any]:
    return {field.name: value for field, value in options.ListFields()}


def _explained(refusal: Refusal, path: Path, is_local: bool) -> Error:
    if not refusal.is_from_server:
        return refusal.error()
    message = f"{path}: {refusal.message}"
    if refusal.reason in LIMITS and is_local:
        message += "; Client.local() takes the server's flags as arguments"
    elif refusal.reason in LIMITS:
        message += "; Client.local() reads larger files, into a Tree that any client can ask about"
    readings = [Reading(_keywords(it.options), it.summary) for it in refusal.readings]
    for options, summary in readings:
        keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
        message += f"\n  read(path, {keywords}): {summary}"
    return Error(refusal.reason, message, refusal.field, readings=readings)


def _keys_and_names(parsed: pb.ParseTreeResponse, tree: pb.Tree) -> tuple[Keys, Keys | None]:
    """Keys are as the command line prints them: a name for people, else a label, else an id."""
    all_ids = (
        parsed.labels if len(parsed.labels) == len(tree.nodes) else (it.id for it in tree.nodes)
    )
    keys = ids = np.sort(np.fromiter(all_ids, np.int64)).tolist()
    if parsed.labels:
        keys = _told_apart(list(map(parsed.labels.get, ids)), keys, "@{}".format)
    names = list(map(parsed.names.get, ids)) if parsed.names else None
    if names:
        keys = _told_apart(names, keys, lambda key: key)
    if parsed.labels and parsed.HasField("added_root") and ADDED_ROOT not in keys:
        keys[ids.index(parsed.added_root)] = ADDED_ROOT
    return Names(keys, ids, MENTION), Names(names, ids) if names else None


def _told_apart(words: list[Any], keys: list[Key], wordless: Callable[[Key], Key]) -> list[Key]:
    """Each word, with the node's key after it if several nodes go by that word."""
    if all(words) and len(set(words)) == len(words):
        return words
    called = [word or wordless(key) for word, key in zip(words, keys, strict=True)]
    counts = Counter(called)
    return [
        f"{word}@{key}" if word and counts[word] > 1 else call
        for word, key, call in zip(words, keys, called, strict=True)
    ]
