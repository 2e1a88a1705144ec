//! The one error type, and the stable reasons that `docs/errors.md` lists.

/// Why a tree or a question was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Refusal>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Refusal {
    reason: Reason,
    field: String,
    message: String,
    /// How many of a call's answers would have fitted.
    answered: Option<u64>,
}

impl Error {
    #[cold]
    pub(crate) fn new(
        reason: Reason,
        field: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        let (field, message) = (field.into(), message.into());
        Self(Box::new(Refusal { reason, field, message, answered: None }))
    }

    /// The cause, stable and machine-readable, such as `DUPLICATE_ID`.
    pub fn reason(&self) -> &'static str {
        self.0.reason.name()
    }

    /// The offending field as the schema names it, such as `tree.nodes[4].left`. May be empty.
    pub fn field(&self) -> &str {
        &self.0.field
    }

    pub(crate) fn with_answered(mut self, answered: u64) -> Self {
        self.0.answered = Some(answered);
        self
    }

    /// What `ErrorInfo` carries beside the reason.
    pub(crate) fn metadata(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.0.answered.map(|count| ("answered", count.to_string())).into_iter()
    }

    pub(crate) fn kind(&self) -> Reason {
        self.0.reason
    }
}

/// Quotes a caller's text for a message: escaped, and short enough for a gRPC trailer.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

macro_rules! reasons {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Reason {
            $($variant,)*
        }

        impl Reason {
            #[cfg(test)]
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

reasons! {
    MissingTree = "MISSING_TREE",
    ConflictingShapes = "CONFLICTING_SHAPES",
    MissingId = "MISSING_ID",
    DuplicateId = "DUPLICATE_ID",
    UnknownNode = "UNKNOWN_NODE",
    SelfLink = "SELF_LINK",
    MultipleParents = "MULTIPLE_PARENTS",
    DuplicateChild = "DUPLICATE_CHILD",
    InconsistentLinks = "INCONSISTENT_LINKS",
    Cycle = "CYCLE",
    MultipleRoots = "MULTIPLE_ROOTS",
    Disconnected = "DISCONNECTED",
    UnequalEdgeArrays = "UNEQUAL_EDGE_ARRAYS",
    DuplicateEdge = "DUPLICATE_EDGE",
    InvalidLevelOrder = "INVALID_LEVEL_ORDER",
    InvalidWeight = "INVALID_WEIGHT",
    AllBlocked = "ALL_BLOCKED",
    MissingMove = "MISSING_MOVE",
    UnknownMove = "UNKNOWN_MOVE",
    BlockedMove = "BLOCKED_MOVE",
    IllegalMove = "ILLEGAL_MOVE",
    InvalidPlayers = "INVALID_PLAYERS",
    ConflictingOptions = "CONFLICTING_OPTIONS",
    MissingQuestion = "MISSING_QUESTION",
    NoTreeToReuse = "NO_TREE_TO_REUSE",
    UnreadableTree = "UNREADABLE_TREE",
    AmbiguousTree = "AMBIGUOUS_TREE",
    UnknownFormat = "UNKNOWN_FORMAT",
    MalformedMessage = "MALFORMED_MESSAGE",
    MessageTooLarge = "MESSAGE_TOO_LARGE",
    TooManyNodes = "TOO_MANY_NODES",
    AnswerTooLarge = "ANSWER_TOO_LARGE",
    TooMuchWork = "TOO_MUCH_WORK",
    ExceedsMemoryBudget = "EXCEEDS_MEMORY_BUDGET",
    Overloaded = "OVERLOADED",
    TooManyConnections = "TOO_MANY_CONNECTIONS",
    SlowSender = "SLOW_SENDER",
    Idle = "IDLE",
    ShuttingDown = "SHUTTING_DOWN",
    DeadlineExceeded = "DEADLINE_EXCEEDED",
    Cancelled = "CANCELLED",
    OriginNotAllowed = "ORIGIN_NOT_ALLOWED",
    Unsupported = "UNSUPPORTED",
    Internal = "INTERNAL",
}
