from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTCOME_UNSPECIFIED: _ClassVar[Outcome]
    OUTCOME_WIN: _ClassVar[Outcome]
    OUTCOME_DRAW: _ClassVar[Outcome]
    OUTCOME_LOSS: _ClassVar[Outcome]

class Direction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DIRECTION_UNSPECIFIED: _ClassVar[Direction]
    DIRECTION_PARENT: _ClassVar[Direction]
    DIRECTION_LEFT: _ClassVar[Direction]
    DIRECTION_RIGHT: _ClassVar[Direction]
    DIRECTION_CHILD: _ClassVar[Direction]

class Grade(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GRADE_UNSPECIFIED: _ClassVar[Grade]
    GRADE_BEST: _ClassVar[Grade]
    GRADE_MISTAKE: _ClassVar[Grade]
    GRADE_BLUNDER: _ClassVar[Grade]
OUTCOME_UNSPECIFIED: Outcome
OUTCOME_WIN: Outcome
OUTCOME_DRAW: Outcome
OUTCOME_LOSS: Outcome
DIRECTION_UNSPECIFIED: Direction
DIRECTION_PARENT: Direction
DIRECTION_LEFT: Direction
DIRECTION_RIGHT: Direction
DIRECTION_CHILD: Direction
GRADE_UNSPECIFIED: Grade
GRADE_BEST: Grade
GRADE_MISTAKE: Grade
GRADE_BLUNDER: Grade

class Node(_message.Message):
    __slots__ = ("id", "parent", "left", "right")
    ID_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    id: int
    parent: int
    left: int
    right: int
    def __init__(self, id: _Optional[int] = ..., parent: _Optional[int] = ..., left: _Optional[int] = ..., right: _Optional[int] = ...) -> None: ...

class Tree(_message.Message):
    __slots__ = ("nodes", "level_order", "edges", "weights", "blocked", "columns")
    class WeightsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    NODES_FIELD_NUMBER: _ClassVar[int]
    LEVEL_ORDER_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    nodes: _containers.RepeatedCompositeFieldContainer[Node]
    level_order: str
    edges: Edges
    weights: _containers.ScalarMap[int, int]
    blocked: _containers.RepeatedScalarFieldContainer[int]
    columns: Columns
    def __init__(self, nodes: _Optional[_Iterable[_Union[Node, _Mapping]]] = ..., level_order: _Optional[str] = ..., edges: _Optional[_Union[Edges, _Mapping]] = ..., weights: _Optional[_Mapping[int, int]] = ..., blocked: _Optional[_Iterable[int]] = ..., columns: _Optional[_Union[Columns, _Mapping]] = ...) -> None: ...

class Columns(_message.Message):
    __slots__ = ("ids", "parents", "weights")
    IDS_FIELD_NUMBER: _ClassVar[int]
    PARENTS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    parents: _containers.RepeatedScalarFieldContainer[int]
    weights: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., parents: _Optional[_Iterable[int]] = ..., weights: _Optional[_Iterable[int]] = ...) -> None: ...

class Edges(_message.Message):
    __slots__ = ("sources", "targets")
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedScalarFieldContainer[int]
    targets: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, sources: _Optional[_Iterable[int]] = ..., targets: _Optional[_Iterable[int]] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("node", "outcome", "score", "opponent_score")
    NODE_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_SCORE_FIELD_NUMBER: _ClassVar[int]
    node: int
    outcome: Outcome
    score: int
    opponent_score: int
    def __init__(self, node: _Optional[int] = ..., outcome: _Optional[_Union[Outcome, str]] = ..., score: _Optional[int] = ..., opponent_score: _Optional[int] = ...) -> None: ...

class Branch(_message.Message):
    __slots__ = ("neighbor", "direction", "weight")
    NEIGHBOR_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    neighbor: int
    direction: Direction
    weight: int
    def __init__(self, neighbor: _Optional[int] = ..., direction: _Optional[_Union[Direction, str]] = ..., weight: _Optional[int] = ...) -> None: ...

class RespondRequest(_message.Message):
    __slots__ = ("tree", "opponent_move", "max_moves", "candidates")
    TREE_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_MOVE_FIELD_NUMBER: _ClassVar[int]
    MAX_MOVES_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    tree: Tree
    opponent_move: int
    max_moves: int
    candidates: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, tree: _Optional[_Union[Tree, _Mapping]] = ..., opponent_move: _Optional[int] = ..., max_moves: _Optional[int] = ..., candidates: _Optional[_Iterable[int]] = ...) -> None: ...

class RespondResponse(_message.Message):
    __slots__ = ("can_win", "best", "branches", "moves", "outcome")
    CAN_WIN_FIELD_NUMBER: _ClassVar[int]
    BEST_FIELD_NUMBER: _ClassVar[int]
    BRANCHES_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    can_win: bool
    best: Move
    branches: _containers.RepeatedCompositeFieldContainer[Branch]
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    outcome: Outcome
    def __init__(self, can_win: bool = ..., best: _Optional[_Union[Move, _Mapping]] = ..., branches: _Optional[_Iterable[_Union[Branch, _Mapping]]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., outcome: _Optional[_Union[Outcome, str]] = ...) -> None: ...

class OpenRequest(_message.Message):
    __slots__ = ("tree", "max_moves", "candidates", "include_table")
    TREE_FIELD_NUMBER: _ClassVar[int]
    MAX_MOVES_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_TABLE_FIELD_NUMBER: _ClassVar[int]
    tree: Tree
    max_moves: int
    candidates: _containers.RepeatedScalarFieldContainer[int]
    include_table: bool
    def __init__(self, tree: _Optional[_Union[Tree, _Mapping]] = ..., max_moves: _Optional[int] = ..., candidates: _Optional[_Iterable[int]] = ..., include_table: bool = ...) -> None: ...

class OpenResponse(_message.Message):
    __slots__ = ("can_win", "best", "branches", "moves", "outcome", "best_reply", "table")
    CAN_WIN_FIELD_NUMBER: _ClassVar[int]
    BEST_FIELD_NUMBER: _ClassVar[int]
    BRANCHES_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    BEST_REPLY_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    can_win: bool
    best: Move
    branches: _containers.RepeatedCompositeFieldContainer[Branch]
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    outcome: Outcome
    best_reply: int
    table: NodeTable
    def __init__(self, can_win: bool = ..., best: _Optional[_Union[Move, _Mapping]] = ..., branches: _Optional[_Iterable[_Union[Branch, _Mapping]]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., outcome: _Optional[_Union[Outcome, str]] = ..., best_reply: _Optional[int] = ..., table: _Optional[_Union[NodeTable, _Mapping]] = ...) -> None: ...

class NodeTable(_message.Message):
    __slots__ = ("nodes", "parents", "subtrees", "best_replies", "scores", "opponent_scores")
    NODES_FIELD_NUMBER: _ClassVar[int]
    PARENTS_FIELD_NUMBER: _ClassVar[int]
    SUBTREES_FIELD_NUMBER: _ClassVar[int]
    BEST_REPLIES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_SCORES_FIELD_NUMBER: _ClassVar[int]
    nodes: _containers.RepeatedScalarFieldContainer[int]
    parents: _containers.RepeatedScalarFieldContainer[int]
    subtrees: _containers.RepeatedScalarFieldContainer[int]
    best_replies: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[int]
    opponent_scores: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, nodes: _Optional[_Iterable[int]] = ..., parents: _Optional[_Iterable[int]] = ..., subtrees: _Optional[_Iterable[int]] = ..., best_replies: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[int]] = ..., opponent_scores: _Optional[_Iterable[int]] = ...) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("tree", "history", "max_moves", "max_line", "players", "include_nodes", "candidates")
    TREE_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    MAX_MOVES_FIELD_NUMBER: _ClassVar[int]
    MAX_LINE_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_NODES_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    tree: Tree
    history: _containers.RepeatedScalarFieldContainer[int]
    max_moves: int
    max_line: int
    players: int
    include_nodes: bool
    candidates: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, tree: _Optional[_Union[Tree, _Mapping]] = ..., history: _Optional[_Iterable[int]] = ..., max_moves: _Optional[int] = ..., max_line: _Optional[int] = ..., players: _Optional[int] = ..., include_nodes: bool = ..., candidates: _Optional[_Iterable[int]] = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("to_move", "best", "moves", "standings", "line")
    TO_MOVE_FIELD_NUMBER: _ClassVar[int]
    BEST_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    STANDINGS_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    to_move: int
    best: Move
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    standings: _containers.RepeatedCompositeFieldContainer[Standing]
    line: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, to_move: _Optional[int] = ..., best: _Optional[_Union[Move, _Mapping]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., standings: _Optional[_Iterable[_Union[Standing, _Mapping]]] = ..., line: _Optional[_Iterable[int]] = ...) -> None: ...

class Standing(_message.Message):
    __slots__ = ("player", "score", "final_score", "outcome", "nodes", "final_nodes")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    FINAL_SCORE_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    FINAL_NODES_FIELD_NUMBER: _ClassVar[int]
    player: int
    score: int
    final_score: int
    outcome: Outcome
    nodes: _containers.RepeatedScalarFieldContainer[int]
    final_nodes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, player: _Optional[int] = ..., score: _Optional[int] = ..., final_score: _Optional[int] = ..., outcome: _Optional[_Union[Outcome, str]] = ..., nodes: _Optional[_Iterable[int]] = ..., final_nodes: _Optional[_Iterable[int]] = ...) -> None: ...

class ReviewRequest(_message.Message):
    __slots__ = ("tree", "history", "max_moves", "players", "only_mistakes", "first_turn", "max_turns")
    TREE_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    MAX_MOVES_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    ONLY_MISTAKES_FIELD_NUMBER: _ClassVar[int]
    FIRST_TURN_FIELD_NUMBER: _ClassVar[int]
    MAX_TURNS_FIELD_NUMBER: _ClassVar[int]
    tree: Tree
    history: _containers.RepeatedScalarFieldContainer[int]
    max_moves: int
    players: int
    only_mistakes: bool
    first_turn: int
    max_turns: int
    def __init__(self, tree: _Optional[_Union[Tree, _Mapping]] = ..., history: _Optional[_Iterable[int]] = ..., max_moves: _Optional[int] = ..., players: _Optional[int] = ..., only_mistakes: bool = ..., first_turn: _Optional[int] = ..., max_turns: _Optional[int] = ...) -> None: ...

class ReviewResponse(_message.Message):
    __slots__ = ("turns", "standings")
    TURNS_FIELD_NUMBER: _ClassVar[int]
    STANDINGS_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[Turn]
    standings: _containers.RepeatedCompositeFieldContainer[Standing]
    def __init__(self, turns: _Optional[_Iterable[_Union[Turn, _Mapping]]] = ..., standings: _Optional[_Iterable[_Union[Standing, _Mapping]]] = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("index", "player", "played", "best", "grade", "moves")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    BEST_FIELD_NUMBER: _ClassVar[int]
    GRADE_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    index: int
    player: int
    played: Move
    best: Move
    grade: Grade
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    def __init__(self, index: _Optional[int] = ..., player: _Optional[int] = ..., played: _Optional[_Union[Move, _Mapping]] = ..., best: _Optional[_Union[Move, _Mapping]] = ..., grade: _Optional[_Union[Grade, str]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ...) -> None: ...

class BatchAnalyzeRequest(_message.Message):
    __slots__ = ("id", "respond", "open", "evaluate", "review", "reuse_tree")
    ID_FIELD_NUMBER: _ClassVar[int]
    RESPOND_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    EVALUATE_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    REUSE_TREE_FIELD_NUMBER: _ClassVar[int]
    id: str
    respond: RespondRequest
    open: OpenRequest
    evaluate: EvaluateRequest
    review: ReviewRequest
    reuse_tree: bool
    def __init__(self, id: _Optional[str] = ..., respond: _Optional[_Union[RespondRequest, _Mapping]] = ..., open: _Optional[_Union[OpenRequest, _Mapping]] = ..., evaluate: _Optional[_Union[EvaluateRequest, _Mapping]] = ..., review: _Optional[_Union[ReviewRequest, _Mapping]] = ..., reuse_tree: bool = ...) -> None: ...

class BatchAnalyzeResponse(_message.Message):
    __slots__ = ("id", "respond", "open", "evaluate", "error", "review", "index")
    ID_FIELD_NUMBER: _ClassVar[int]
    RESPOND_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    EVALUATE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    id: str
    respond: RespondResponse
    open: OpenResponse
    evaluate: EvaluateResponse
    error: AnalysisError
    review: ReviewResponse
    index: int
    def __init__(self, id: _Optional[str] = ..., respond: _Optional[_Union[RespondResponse, _Mapping]] = ..., open: _Optional[_Union[OpenResponse, _Mapping]] = ..., evaluate: _Optional[_Union[EvaluateResponse, _Mapping]] = ..., error: _Optional[_Union[AnalysisError, _Mapping]] = ..., review: _Optional[_Union[ReviewResponse, _Mapping]] = ..., index: _Optional[int] = ...) -> None: ...

class AnalysisError(_message.Message):
    __slots__ = ("code", "message", "reason", "field", "node")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    reason: str
    field: str
    node: int
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ..., reason: _Optional[str] = ..., field: _Optional[str] = ..., node: _Optional[int] = ...) -> None: ...

class AnalyzeManyRequest(_message.Message):
    __slots__ = ("requests",)
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    requests: _containers.RepeatedCompositeFieldContainer[BatchAnalyzeRequest]
    def __init__(self, requests: _Optional[_Iterable[_Union[BatchAnalyzeRequest, _Mapping]]] = ...) -> None: ...

class AnalyzeManyResponse(_message.Message):
    __slots__ = ("responses",)
    RESPONSES_FIELD_NUMBER: _ClassVar[int]
    responses: _containers.RepeatedCompositeFieldContainer[BatchAnalyzeResponse]
    def __init__(self, responses: _Optional[_Iterable[_Union[BatchAnalyzeResponse, _Mapping]]] = ...) -> None: ...

class ParseTreeRequest(_message.Message):
    __slots__ = ("text", "data", "options")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    text: str
    data: bytes
    options: ParseOptions
    def __init__(self, text: _Optional[str] = ..., data: _Optional[bytes] = ..., options: _Optional[_Union[ParseOptions, _Mapping]] = ...) -> None: ...

class ParseOptions(_message.Message):
    __slots__ = ("format", "header", "null", "id_column", "parent_column", "left_column", "right_column", "children_column", "weight_column", "name_column", "roots", "tree_number", "level_columns", "path_separator", "decimal_mark", "encoding", "rolled_up")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    HEADER_FIELD_NUMBER: _ClassVar[int]
    NULL_FIELD_NUMBER: _ClassVar[int]
    ID_COLUMN_FIELD_NUMBER: _ClassVar[int]
    PARENT_COLUMN_FIELD_NUMBER: _ClassVar[int]
    LEFT_COLUMN_FIELD_NUMBER: _ClassVar[int]
    RIGHT_COLUMN_FIELD_NUMBER: _ClassVar[int]
    CHILDREN_COLUMN_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_COLUMN_FIELD_NUMBER: _ClassVar[int]
    NAME_COLUMN_FIELD_NUMBER: _ClassVar[int]
    ROOTS_FIELD_NUMBER: _ClassVar[int]
    TREE_NUMBER_FIELD_NUMBER: _ClassVar[int]
    LEVEL_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    PATH_SEPARATOR_FIELD_NUMBER: _ClassVar[int]
    DECIMAL_MARK_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    ROLLED_UP_FIELD_NUMBER: _ClassVar[int]
    format: str
    header: bool
    null: str
    id_column: str
    parent_column: str
    left_column: str
    right_column: str
    children_column: str
    weight_column: str
    name_column: str
    roots: str
    tree_number: int
    level_columns: str
    path_separator: str
    decimal_mark: str
    encoding: str
    rolled_up: bool
    def __init__(self, format: _Optional[str] = ..., header: bool = ..., null: _Optional[str] = ..., id_column: _Optional[str] = ..., parent_column: _Optional[str] = ..., left_column: _Optional[str] = ..., right_column: _Optional[str] = ..., children_column: _Optional[str] = ..., weight_column: _Optional[str] = ..., name_column: _Optional[str] = ..., roots: _Optional[str] = ..., tree_number: _Optional[int] = ..., level_columns: _Optional[str] = ..., path_separator: _Optional[str] = ..., decimal_mark: _Optional[str] = ..., encoding: _Optional[str] = ..., rolled_up: bool = ...) -> None: ...

class ParseTreeResponse(_message.Message):
    __slots__ = ("tree", "labels", "format", "opponent_move", "notes", "names", "weight_decimals", "columns", "summary", "options", "added_root")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    class NamesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    TREE_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    OPPONENT_MOVE_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_DECIMALS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    ADDED_ROOT_FIELD_NUMBER: _ClassVar[int]
    tree: Tree
    labels: _containers.ScalarMap[int, str]
    format: str
    opponent_move: int
    notes: _containers.RepeatedScalarFieldContainer[str]
    names: _containers.ScalarMap[int, str]
    weight_decimals: int
    columns: _containers.RepeatedScalarFieldContainer[str]
    summary: str
    options: ParseOptions
    added_root: int
    def __init__(self, tree: _Optional[_Union[Tree, _Mapping]] = ..., labels: _Optional[_Mapping[int, str]] = ..., format: _Optional[str] = ..., opponent_move: _Optional[int] = ..., notes: _Optional[_Iterable[str]] = ..., names: _Optional[_Mapping[int, str]] = ..., weight_decimals: _Optional[int] = ..., columns: _Optional[_Iterable[str]] = ..., summary: _Optional[str] = ..., options: _Optional[_Union[ParseOptions, _Mapping]] = ..., added_root: _Optional[int] = ...) -> None: ...

class Readings(_message.Message):
    __slots__ = ("readings",)
    READINGS_FIELD_NUMBER: _ClassVar[int]
    readings: _containers.RepeatedCompositeFieldContainer[Reading]
    def __init__(self, readings: _Optional[_Iterable[_Union[Reading, _Mapping]]] = ...) -> None: ...

class Reading(_message.Message):
    __slots__ = ("options", "summary")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    options: ParseOptions
    summary: str
    def __init__(self, options: _Optional[_Union[ParseOptions, _Mapping]] = ..., summary: _Optional[str] = ...) -> None: ...
