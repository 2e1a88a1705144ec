//! The one error type, and the stable reasons that `docs/errors.md` lists.

use std::fmt;

/// Why a tree or a question was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Cause);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cause {
    Refusal(Box<Refusal>),
    /// A meter has stopped the work in order to run it again, so no caller ever sees this.
    Interruption,
}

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
        let (field, message) = (field.into(), message.into());
        let readings = Vec::new();
        Refusal { reason, field, message, answered: None, faulty_move: None, readings }.into()
    }

    pub(crate) fn interruption() -> Self {
        Self(Cause::Interruption)
    }

    pub(crate) fn is_interruption(&self) -> bool {
        self.0 == Cause::Interruption
    }

    #[cold]
    pub(crate) fn of_move(reason: Reason, field: String, node: i64, fault: &str) -> Self {
        let message = format!("{field}: node {node} {fault}");
        let faulty_move = Some((node, fault.into()));
        Refusal { reason, field, message, answered: None, faulty_move, readings: Vec::new() }.into()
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
        self.refusal().reason
    }

    /// The cause as the service names it, such as `DUPLICATE_ID`.
    pub fn reason(&self) -> &'static str {
        self.refusal().reason.name()
    }

    /// The offending field as the schema names it, such as `tree.nodes[4].left`. May be empty.
    pub fn field(&self) -> &str {
        &self.refusal().field
    }

    /// The id of the move at fault, where one is.
    pub fn node(&self) -> Option<i64> {
        self.faulty_move().map(|(node, _)| node)
    }

    pub(crate) fn faulty_move(&self) -> Option<(i64, &str)> {
        self.refusal().faulty_move.as_ref().map(|(node, fault)| (*node, fault.as_str()))
    }

    pub(crate) fn with_answered(self, answered: u64) -> Self {
        Refusal { answered: Some(answered), ..self.refusal().clone() }.into()
    }

    /// Without the readings, which `Display` adds on lines of their own.
    pub(crate) fn message(&self) -> &str {
        &self.refusal().message
    }

    pub(crate) fn readings(&self) -> &[Reading] {
        &self.refusal().readings
    }

    #[cfg(feature = "formats")]
    pub(crate) fn with_readings(mut self, readings: Vec<Reading>) -> Self {
        if let Cause::Refusal(refusal) = &mut self.0 {
            refusal.readings = readings;
        }
        self
    }

    /// Adds flags that may read the text. `formats::parse` tries them before any caller sees them.
    #[cfg(feature = "formats")]
    pub(crate) fn offering(
        self,
        flags: impl IntoIterator<Item = (&'static str, impl Into<String>)>,
    ) -> Self {
        let flags = flags.into_iter().map(|(name, value)| (name, value.into())).collect();
        let readings = [self.readings(), &[Reading { flags, summary: String::new() }]].concat();
        self.with_readings(readings)
    }

    /// What `ErrorInfo` carries beside the reason.
    pub(crate) fn metadata(&self) -> impl Iterator<Item = (&'static str, String)> {
        let answered = self.refusal().answered.map(|count| ("answered", count.to_string()));
        let node = self.node().map(|node| ("node", node.to_string()));
        let fault = self.faulty_move().map(|(_, fault)| ("fault", fault.to_owned()));
        [answered, node, fault].into_iter().flatten()
    }

    fn refusal(&self) -> &Refusal {
        static UNFINISHED: Refusal = Refusal {
            reason: Reason::Internal,
            field: String::new(),
            message: String::new(),
            answered: None,
            faulty_move: None,
            readings: Vec::new(),
        };
        match &self.0 {
            Cause::Refusal(refusal) => refusal,
            Cause::Interruption => &UNFINISHED,
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self(Cause::Refusal(Box::new(refusal)))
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
