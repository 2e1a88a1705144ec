//! What a caller may say about a text that cannot speak for itself.

use std::str::FromStr;

use super::text::word;
use crate::{
    Error,
    error::{Flags, Reason, quote},
};

/// A way of writing a tree. `docs/formats.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// LeetCode's `[1,2,3,null,4]`.
    LevelOrder,
    /// An array in which gaps have child slots too.
    Heap,
    /// An array of each node's parent.
    Parents,
    /// A row for each node.
    Table,
    /// A row for each edge.
    Edges,
    /// A path on each line, or a column for each level.
    Paths,
    /// Indented lines, bullets or a drawing.
    Outline,
    /// JSON objects inside objects.
    Nested,
    /// The JSON of the service's own messages.
    Proto,
    /// `((a,b)c,d)e;`
    Newick,
}

impl Format {
    pub(crate) const ALL: [Self; 10] = [
        Self::LevelOrder,
        Self::Heap,
        Self::Parents,
        Self::Table,
        Self::Edges,
        Self::Paths,
        Self::Outline,
        Self::Nested,
        Self::Proto,
        Self::Newick,
    ];

    /// As `--format` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::LevelOrder => "level-order",
            Self::Heap => "heap",
            Self::Parents => "parents",
            Self::Table => "table",
            Self::Edges => "edges",
            Self::Paths => "paths",
            Self::Outline => "outline",
            Self::Nested => "nested",
            Self::Proto => "proto",
            Self::Newick => "newick",
        }
    }

    /// As it follows "read as".
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::LevelOrder => "a binary level order",
            Self::Heap => "a heap array",
            Self::Parents => "an array of parents",
            Self::Table => "a table",
            Self::Outline => "an outline",
            Self::Nested => "nested JSON",
            Self::Proto => "the schema's JSON",
            Self::Newick => "Newick",
            Self::Edges | Self::Paths => self.name(),
        }
    }

    pub(crate) fn aliases(self) -> &'static [&'static str] {
        if self == Self::Table { &["csv", "tsv"] } else { &[] }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is_named =
            |it: &Self| word::same_key(name, it.name()) || word::is_any(name, it.aliases());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            let message = format!("{} is not a format: choose from {known}", quote(name));
            Error::new(Reason::UnknownFormat, "options.format", message)
        })
    }
}

/// What to make of several roots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Roots {
    /// Hang them from a new node that is worth 0.
    Join,
    /// Block that node as well, so that no player passes from one tree to another.
    Apart,
}

impl Roots {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Join { "join" } else { "apart" }
    }
}

impl FromStr for Roots {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match &*name.to_ascii_lowercase() {
            "join" => Ok(Self::Join),
            "apart" => Ok(Self::Apart),
            _ => {
                let message = format!("--roots is join or apart, not {}", quote(name));
                Err(Error::new(Reason::ConflictingOptions, "options.roots", message))
            }
        }
    }
}

/// A field for each flag of the command line that says how to read a tree.
///
/// Empty strings stand for "not given". Columns go by header name, by JSON key, or by number from 1.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// Detected where absent.
    pub format: Option<Format>,
    /// Whether the first row is a header or a count rather than data. Detected where absent.
    pub header: Option<bool>,
    /// One more word for "no node", such as `-1`.
    pub null: &'a str,
    /// The column of ids, or of paths.
    pub id_column: &'a str,
    /// The column of parents.
    pub parent_column: &'a str,
    /// The column of left children.
    pub left_column: &'a str,
    /// The column of right children.
    pub right_column: &'a str,
    /// The key that holds a node's children in nested JSON.
    pub children_column: &'a str,
    /// The column of each node's points. Without it, no weights are read. With it, a blank is 0.
    pub weight_column: &'a str,
    /// Whether each weight already includes those below it, as `du`'s sizes do. They are then taken
    /// out. Where absent, a column that may be so is refused, unless it is plainly `du`'s.
    pub rolled_up: Option<bool>,
    /// The column of names for people, in a table that links by ids.
    pub name_column: &'a str,
    /// Where absent, paths and outlines are joined and other formats refused.
    pub roots: Option<Roots>,
    /// Which tree to read from a file that holds several, from 1.
    pub tree_number: Option<u32>,
    /// The columns of a table with one for each level, from the top down and with commas between.
    pub level_columns: &'a str,
    /// What separates the parts of a path, where it is not to be detected.
    pub path_separator: &'a str,
    /// `.` or `,`, for weights that read both ways.
    pub decimal_mark: &'a str,
    /// The file's encoding, by its WHATWG label, such as `shift_jis`. Without it, UTF-8.
    pub encoding: &'a str,
    /// Whether a column called `name` is read without being asked for.
    pub(crate) finds_names: bool,
    /// Whether reading has the machine to itself, and may use a second core and unmetered memory.
    pub(crate) is_local: bool,
    /// Reading stops once the tree's encoding is sure to be over this many bytes.
    pub(crate) max_answer_size: Option<usize>,
    /// Where the text is part of a longer file, how many lines precede it.
    pub(crate) lines_before: usize,
}

impl<'a> Options<'a> {
    /// The options that are text, each under the name of its flag.
    fn words(&mut self) -> [(&'static str, &mut &'a str); 12] {
        [
            ("null", &mut self.null),
            ("id-column", &mut self.id_column),
            ("parent-column", &mut self.parent_column),
            ("left-column", &mut self.left_column),
            ("right-column", &mut self.right_column),
            ("children-column", &mut self.children_column),
            ("weight-column", &mut self.weight_column),
            ("name-column", &mut self.name_column),
            ("level-columns", &mut self.level_columns),
            ("path-separator", &mut self.path_separator),
            ("decimal-mark", &mut self.decimal_mark),
            ("encoding", &mut self.encoding),
        ]
    }

    /// Those that are given, as the command line spells them.
    pub(crate) fn flags(mut self) -> Flags {
        let yes_or_no = |is_so| if is_so { "yes" } else { "no" };
        let others = [
            ("format", self.format.map_or("", Format::name).into()),
            ("header", self.header.map_or("", yes_or_no).into()),
            ("rolled-up", self.rolled_up.map_or("", yes_or_no).into()),
            ("roots", self.roots.map_or("", Roots::name).into()),
            ("tree-number", self.tree_number.map_or(String::new(), |number| number.to_string())),
        ];
        let words = self.words().map(|(name, word)| (name, word.to_string()));
        others.into_iter().chain(words).filter(|(_, value)| !value.is_empty()).collect()
    }

    /// With `flags` in place of its own.
    pub(crate) fn with(mut self, flags: &'a [(&str, String)]) -> Self {
        for (name, value) in flags {
            match *name {
                "format" => self.format = value.parse().ok(),
                "header" => self.header = Some(value == "yes"),
                "rolled-up" => self.rolled_up = Some(value == "yes"),
                "roots" => self.roots = value.parse().ok(),
                "tree-number" => self.tree_number = value.parse().ok(),
                name => {
                    let word = self.words().into_iter().find(|word| word.0 == name);
                    *word.expect("every flag is an option").1 = value;
                }
            }
        }
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        // They are compared with every value.
        let words = [self.null, self.children_column, self.level_columns, self.path_separator];
        if self.columns().chain(words).any(|word| word.len() > 1000) {
            let message = "an option is longer than 1,000 bytes";
            return Err(Error::new(Reason::UnreadableTree, "options", message));
        }
        let refuse = |field, message| Err(Error::new(Reason::ConflictingOptions, field, message));
        if !matches!(self.decimal_mark, "" | "." | ",") {
            return refuse("options.decimal_mark", "--decimal-mark is a point or a comma");
        }
        if self.tree_number == Some(0) {
            return refuse("options.tree_number", "--tree-number counts from 1");
        }
        Ok(())
    }

    pub(crate) fn check_answer_size(&self, bytes: usize) -> Result<(), Error> {
        let Some(limit) = self.max_answer_size.filter(|&limit| bytes > limit) else {
            return Ok(());
        };
        let message = format!(
            "the tree would be over the {limit} bytes that this server sends (--max-answer-size): \
             read it with the command line, which has no such limit"
        );
        Err(Error::new(Reason::AnswerTooLarge, "", message))
    }

    /// The columns that were asked for.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &'a str> {
        [
            self.id_column,
            self.parent_column,
            self.left_column,
            self.right_column,
            self.weight_column,
            self.name_column,
        ]
        .into_iter()
        .filter(|column| !column.is_empty())
    }

    pub(crate) fn names_links(&self) -> bool {
        [self.parent_column, self.left_column, self.right_column]
            .iter()
            .any(|name| !name.is_empty())
    }

    /// A note for each flag that was given and has no effect on `format`.
    pub(crate) fn unused(&self, format: Format) -> impl Iterator<Item = String> {
        use Format::{Edges, Heap, LevelOrder, Nested, Parents, Paths, Table};
        let is_given = |word: &str| !word.is_empty();
        let flags: [(_, _, &[Format]); 12] = [
            ("header", self.header.is_some(), &[Table, Edges, Paths, Parents]),
            (
                "null",
                !matches!(self.null, "" | "null"),
                &[LevelOrder, Heap, Parents, Table, Paths, Nested],
            ),
            ("id-column", is_given(self.id_column), &[Table, Edges, Paths, Nested]),
            ("parent-column", is_given(self.parent_column), &[Table, Edges]),
            ("left-column", is_given(self.left_column), &[Table, Nested]),
            ("right-column", is_given(self.right_column), &[Table, Nested]),
            ("children-column", is_given(self.children_column), &[Nested]),
            ("name-column", is_given(self.name_column), &[Table, Paths, Nested]),
            ("level-columns", is_given(self.level_columns), &[Paths]),
            ("path-separator", is_given(self.path_separator), &[Paths]),
            ("decimal-mark", is_given(self.decimal_mark) && !is_given(self.weight_column), &[]),
            ("rolled-up", self.rolled_up.is_some() && !is_given(self.weight_column), &[]),
        ];
        let unused = flags
            .into_iter()
            .filter(move |(_, is_given, uses)| *is_given && !uses.contains(&format));
        unused.map(move |(flag, _, uses)| match uses {
            [] => format!("--{flag} has no effect without --weight-column"),
            _ => format!("--{flag} has no effect: the text is read as {}", format.phrase()),
        })
    }
}
