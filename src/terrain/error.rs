use crate::geo::TileId;

/// Why elevation could not be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "web", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum TerrainError {
    /// The source as a whole is unusable.
    #[error("cannot use the elevation source {name}: {reason}")]
    Source {
        /// The source as it was given.
        name: String,
        /// The cause and, where there is one, the remedy.
        reason: String,
    },
    /// One tile failed. A tile that the source simply does not have is no error.
    #[error("elevation tile {id} failed: {reason}")]
    Tile {
        /// The tile in the source's own numbering.
        id: TileId,
        /// The cause and, where there is one, the remedy.
        reason: String,
    },
    /// A file of buildings, or a tile of them, is unusable.
    #[error("cannot use the buildings in {name}: {reason}")]
    Buildings {
        /// The file, the source or the tile.
        name: String,
        /// The cause and, where there is one, the remedy.
        reason: String,
    },
    /// A file of trees, a tile of them, or what is said of their leaves, is unusable.
    #[error("cannot use the trees in {name}: {reason}")]
    Trees {
        /// The file or the tile.
        name: String,
        /// The cause and, where there is one, the remedy.
        reason: String,
    },
    /// A file of streets, or a tile of them, is unusable.
    #[error("cannot use the streets in {name}: {reason}")]
    Streets {
        /// The file or the source.
        name: String,
        /// The cause and, where there is one, the remedy.
        reason: String,
    },
    /// A proposal cannot be read.
    #[error("cannot use the drawn things: {0}")]
    Proposal(String),
    /// One of the others, where a server or the way to it is to blame.
    #[error("{failed}{}", origin.as_ref().map_or(String::new(), |origin| format!(" ({origin})")))]
    #[non_exhaustive]
    Service {
        /// What failed. Its message holds no part of the server's address.
        failed: Box<TerrainError>,
        /// What the server or the network did.
        fault: Fault,
        /// The server's scheme, host and port. Its path and query are left out, since they often hold a key.
        origin: Option<String>,
    },
}

/// What went wrong between here and a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "web", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Fault {
    /// Requests may not leave the machine.
    Offline,
    /// No connection could be made or kept.
    Unreachable,
    /// It did not answer in time.
    Timeout,
    /// It wants a key, or the key has expired or spent its quota.
    Refused,
    /// It asks for fewer requests.
    Busy,
    /// It answers with another error.
    Server,
    /// It has nothing at the address, or not one of the tiles that were asked for.
    Missing,
}

impl Fault {
    const CODES: [(Self, &str); 7] = [
        (Self::Offline, "offline"),
        (Self::Unreachable, "unreachable"),
        (Self::Timeout, "timeout"),
        (Self::Refused, "refused"),
        (Self::Busy, "busy"),
        (Self::Server, "server"),
        (Self::Missing, "missing"),
    ];

    /// The header in which `shadecast serve` passes on the fault of its own source.
    pub const HEADER: &str = "shadecast-fault";

    /// Its name in JavaScript and in [`Fault::HEADER`].
    pub fn code(self) -> &'static str {
        Self::CODES[self as usize].1
    }

    pub(super) fn from_code(code: &str) -> Option<Self> {
        Self::CODES.into_iter().find(|&(_, known)| known == code).map(|(fault, _)| fault)
    }
}

/// Why something could not be read, before it is known what it was wanted for.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub(super) reason: String,
    pub(crate) fault: Option<Fault>,
    pub(super) origin: Option<String>,
}

impl Failure {
    pub(super) fn new(fault: Fault, reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), fault: Some(fault), origin: None }
    }

    pub(crate) fn of_source(self, name: &str) -> TerrainError {
        self.blame(|reason| TerrainError::of_source(name, reason))
    }

    pub(crate) fn of_tile(self, id: TileId) -> TerrainError {
        self.blame(|reason| TerrainError::of_tile(id, reason))
    }

    pub(super) fn of_buildings(self, name: &str) -> TerrainError {
        self.blame(|reason| TerrainError::of_buildings(name, reason))
    }

    pub(super) fn of_trees(self, name: &str) -> TerrainError {
        self.blame(|reason| TerrainError::Trees { name: name.into(), reason })
    }

    pub(super) fn of_streets(self, name: &str) -> TerrainError {
        self.blame(|reason| TerrainError::Streets { name: name.into(), reason })
    }

    fn blame(self, error: impl FnOnce(String) -> TerrainError) -> TerrainError {
        match self.fault {
            Some(fault) => TerrainError::Service { failed: Box::new(error(self.reason)), fault, origin: self.origin },
            None => error(self.reason),
        }
    }
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self { reason, fault: None, origin: None }
    }
}

impl From<&str> for Failure {
    fn from(reason: &str) -> Self {
        reason.to_owned().into()
    }
}

impl From<TerrainError> for Failure {
    fn from(error: TerrainError) -> Self {
        match error {
            TerrainError::Service { failed, fault, origin } => Self { fault: Some(fault), origin, ..(*failed).into() },
            TerrainError::Source { reason, .. }
            | TerrainError::Tile { reason, .. }
            | TerrainError::Buildings { reason, .. }
            | TerrainError::Trees { reason, .. }
            | TerrainError::Streets { reason, .. }
            | TerrainError::Proposal(reason) => reason.into(),
        }
    }
}

impl TerrainError {
    /// An error about a whole source.
    pub fn of_source(name: impl ToString, reason: impl ToString) -> Self {
        Self::Source { name: name.to_string(), reason: reason.to_string() }
    }

    pub(crate) fn of_buildings(name: impl ToString, reason: String) -> Self {
        Self::Buildings { name: name.to_string(), reason }
    }

    /// An error about one tile.
    pub fn of_tile(id: TileId, reason: impl ToString) -> Self {
        Self::Tile { id, reason: reason.to_string() }
    }

    /// What failed, as JavaScript names it: `elevation-source`, `elevation-tile`, `buildings`, `trees`, `streets` or
    /// `proposal`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Source { .. } => "elevation-source",
            Self::Tile { .. } => "elevation-tile",
            Self::Buildings { .. } => "buildings",
            Self::Trees { .. } => "trees",
            Self::Streets { .. } => "streets",
            Self::Proposal(_) => "proposal",
            Self::Service { failed, .. } => failed.code(),
        }
    }

    /// What a server or the network did, if one of them is to blame.
    pub fn fault(&self) -> Option<Fault> {
        if let Self::Service { fault, .. } = self { Some(*fault) } else { None }
    }

    /// The cause alone, without what failed and without any address.
    pub fn reason(&self) -> String {
        Failure::from(self.clone()).reason
    }
}
