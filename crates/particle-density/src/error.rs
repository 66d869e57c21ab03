//! What can go wrong.

/// Why a distribution or a state of information could not be built or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is outside its range.
    #[error("{subject}: {cause}")]
    Invalid {
        /// What was being built or computed, such as `uniform`.
        subject: &'static str,
        /// The argument at fault, and what is wrong with it.
        cause: String,
    },
}

impl Error {
    pub(crate) fn invalid(subject: &'static str, cause: impl Into<String>) -> Self {
        Self::Invalid {
            subject,
            cause: cause.into(),
        }
    }
}
