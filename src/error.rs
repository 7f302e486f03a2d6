//! The one error type: what went wrong, where, and what to do about it.

use std::fmt;
use std::ops::Range;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One or more problems, reported together.
#[derive(Debug, Clone)]
pub struct Error {
    pub kind: Kind,
    pub problems: Vec<Problem>,
}

/// The discriminant is the process's exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// reach ran, and a record, conformance or budget check failed.
    CheckFailed = 1,
    /// The input is bad, or reach could not run.
    BadInput = 2,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Problem {
    pub cause: String,
    pub file: Option<String>,
    /// A place in a binary file, such as "function 12, byte 0x4f1".
    pub place: Option<String>,
    /// A place in a text file: its whole text, and the bytes to underline.
    pub excerpt: Option<(String, Range<usize>)>,
    pub remedy: Option<String>,
}

impl Error {
    /// More would go unread, and each may hold a copy of its file.
    pub const MOST_JOINED: usize = 100;

    pub fn input(cause: impl Into<String>) -> Self {
        Self::new(Kind::BadInput, cause.into())
    }

    pub fn check(cause: impl Into<String>) -> Self {
        Self::new(Kind::CheckFailed, cause.into())
    }

    /// A fault that reach caught in its own output.
    pub fn bug(cause: impl Into<String>) -> Self {
        Self::input(cause).remedy("this is a bug in reach; please report it with the package")
    }

    /// `verb` completes "cannot ... PATH".
    pub fn io(verb: &str, path: &Path, error: std::io::Error) -> Self {
        Self::input(format!("cannot {verb} {}: {error}", path.display()))
    }

    fn new(kind: Kind, cause: String) -> Self {
        let problems = vec![Problem { cause, ..Problem::default() }];
        Self { kind, problems }
    }

    /// Names the file of each problem that has none yet. So do `at`, `excerpt` and `remedy`.
    pub fn in_file(self, file: impl fmt::Display) -> Self {
        self.fill(|problem| &mut problem.file, file.to_string())
    }

    pub fn at(self, place: impl Into<String>) -> Self {
        self.fill(|problem| &mut problem.place, place.into())
    }

    pub fn excerpt(self, text: &str, span: Range<usize>) -> Self {
        self.fill(|problem| &mut problem.excerpt, (text.to_owned(), span))
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        self.fill(|problem| &mut problem.remedy, remedy.into())
    }

    fn fill<T: Clone>(mut self, field: fn(&mut Problem) -> &mut Option<T>, value: T) -> Self {
        for problem in &mut self.problems {
            field(problem).get_or_insert_with(|| value.clone());
        }
        self
    }

    /// Fails with all of `errors` at once, if there are any. A repeated problem is kept once.
    pub fn all(errors: impl IntoIterator<Item = Error>) -> Result<()> {
        let joined = errors.into_iter().take(Self::MOST_JOINED).reduce(|mut joined, next| {
            joined.kind = joined.kind.max(next.kind);
            for problem in next.problems {
                if !joined.problems.contains(&problem) {
                    joined.problems.push(problem);
                }
            }
            joined
        });
        joined.map_or(Ok(()), Err)
    }

    /// Every value, or else every error.
    pub fn collect<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let mut values = Vec::new();
        Self::all(results.into_iter().filter_map(|result| result.map(|value| values.push(value)).err()))?;
        Ok(values)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems.iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            for prefix in [&problem.file, &problem.place].into_iter().flatten() {
                write!(f, "{prefix}: ")?;
            }
            write!(f, "{}", problem.cause)?;
            if let Some(remedy) = &problem.remedy {
                write!(f, " ({remedy})")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

impl From<wasmparser::BinaryReaderError> for Error {
    fn from(error: wasmparser::BinaryReaderError) -> Self {
        Self::input(format!("invalid WebAssembly: {}", error.message()))
            .at(format!("byte {:#x}", error.offset()))
            .remedy("rebuild the package, or download it again")
    }
}
