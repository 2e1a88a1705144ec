//! The one error type, and the stable reasons that `docs/errors.md` lists.

use std::fmt;

/// Why a tree or a question was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Refusal>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Refusal {
    reason: Reason,
    field: String,
    message: String,
    /// How many of a call's answers would have fitted.
    answered: Option<u64>,
    /// The move at fault, and what is wrong with it, in words that follow its name.
    faulty_move: Option<(i64, String)>,
    /// The ways in which a refused text can be read.
    readings: Vec<Reading>,
    /// Whether a meter has stopped the work in order to run it again. No caller sees such an error.
    is_interruption: bool,
}

/// Flags of the command line, without their dashes, each with its value.
pub(crate) type Flags = Vec<(&'static str, String)>;

/// A way to read a text, and the summary of the tree that it gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reading {
    pub(crate) flags: Flags,
    pub(crate) summary: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(
        reason: Reason,
        field: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self(Box::new(Refusal {
            reason,
            field: field.into(),
            message: message.into(),
            answered: None,
            faulty_move: None,
            readings: Vec::new(),
            is_interruption: false,
        }))
    }

    pub(crate) fn interruption() -> Self {
        let mut error = Self::new(Reason::Internal, "", "");
        error.0.is_interruption = true;
        error
    }

    pub(crate) fn is_interruption(&self) -> bool {
        self.0.is_interruption
    }

    #[cold]
    pub(crate) fn of_move(reason: Reason, field: String, node: i64, fault: &str) -> Self {
        let mut error = Self::new(reason, &field, format!("{field}: node {node} {fault}"));
        error.0.faulty_move = Some((node, fault.into()));
        error
    }

    /// The cause, to match on.
    ///
    /// ```
    /// use treegame::{Analyzer, Reason, Tree};
    ///
    /// let analyzer = Analyzer::new(Tree::from_level_order("[1,2,3]")?);
    /// let error = analyzer.solve(&[1, 9]).unwrap_err();
    /// assert_eq!(error.kind(), Reason::UnknownMove);
    /// assert_eq!((error.field(), error.node()), ("history[1]", Some(9)));
    /// # Ok::<(), treegame::Error>(())
    /// ```
    pub fn kind(&self) -> Reason {
        self.0.reason
    }

    /// The cause as the service names it, such as `DUPLICATE_ID`.
    pub fn reason(&self) -> &'static str {
        self.0.reason.name()
    }

    /// The offending field as the schema names it, such as `tree.nodes[4].left`. May be empty.
    pub fn field(&self) -> &str {
        &self.0.field
    }

    /// The id of the move at fault, where one is.
    pub fn node(&self) -> Option<i64> {
        self.faulty_move().map(|(node, _)| node)
    }

    pub(crate) fn faulty_move(&self) -> Option<(i64, &str)> {
        self.0.faulty_move.as_ref().map(|(node, fault)| (*node, fault.as_str()))
    }

    pub(crate) fn with_answered(mut self, answered: u64) -> Self {
        self.0.answered = Some(answered);
        self
    }

    /// Without the readings, which `Display` adds on lines of their own.
    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn readings(&self) -> &[Reading] {
        &self.0.readings
    }

    #[cfg(feature = "formats")]
    pub(crate) fn with_readings(mut self, readings: Vec<Reading>) -> Self {
        self.0.readings = readings;
        self
    }

    /// Adds flags that may read the text. `formats::parse` tries them before any caller sees them.
    #[cfg(feature = "formats")]
    pub(crate) fn offering(
        mut self,
        flags: impl IntoIterator<Item = (&'static str, impl Into<String>)>,
    ) -> Self {
        let flags = flags.into_iter().map(|(name, value)| (name, value.into())).collect();
        self.0.readings.push(Reading { flags, summary: String::new() });
        self
    }

    /// What `ErrorInfo` carries beside the reason.
    pub(crate) fn metadata(&self) -> impl Iterator<Item = (&'static str, String)> {
        let answered = self.0.answered.map(|count| ("answered", count.to_string()));
        let node = self.node().map(|node| ("node", node.to_string()));
        let fault = self.faulty_move().map(|(_, fault)| ("fault", fault.to_owned()));
        [answered, node, fault].into_iter().flatten()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.message())?;
        if !self.readings().is_empty() {
            out.write_str("\nIt can be read with:")?;
        }
        self.readings().iter().try_for_each(|reading| write!(out, "\n  {reading}"))
    }
}

/// As `--id-column 'Full Name' --parent-column Boss  (4 nodes, ...)`, ready to paste into a shell.
impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (name, value) in &self.flags {
            if value.chars().all(|c| c.is_alphanumeric() || "-_.,/:".contains(c)) {
                write!(out, "--{name} {value} ")?;
            } else {
                write!(out, "--{name} '{}' ", value.replace('\'', r"'\''"))?;
            }
        }
        write!(out, " ({})", self.summary)
    }
}

impl std::error::Error for Error {}

/// Quotes a caller's text for a message: escaped, and short enough for a gRPC trailer.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

macro_rules! reasons {
    ($($variant:ident = $name:literal,)*) => {
        /// The cause of an [`Error`]. `docs/errors.md` describes each, and some come only from a server.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Reason {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Reason {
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
    UnequalColumns = "UNEQUAL_COLUMNS",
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
