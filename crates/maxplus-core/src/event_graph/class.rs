//! Rows of several kinds, each with delays of its own.

/// A kind of row, such as an express train or a product type: one mode of a switching system.
///
/// This crate only carries classes. `umpl_filter::with_classes` checks them and gives their meaning.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Class<D> {
    /// What it is called.
    pub name: String,
    /// How common it is, in proportion to the shares of the other classes.
    pub share: f64,
    /// By place.
    pub delays: Vec<ClassDelay<D>>,
}

/// What a place does to the rows of one [`Class`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct ClassDelay<D> {
    /// The delay when nothing holds the row up.
    pub usual: D,
    /// How closely it follows each of the factors that a row's delays share.
    pub loadings: Vec<f64>,
    /// Time that is lost now and then, on top of it.
    pub hold_up: Option<HoldUp<D>>,
}

/// Time that a place loses now and then.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct HoldUp<D> {
    /// The share of the rows that lose it.
    pub probability: f64,
    /// How much they lose.
    pub extra: D,
}

impl<D> From<D> for ClassDelay<D> {
    fn from(usual: D) -> Self {
        Self {
            usual,
            loadings: Vec::new(),
            hold_up: None,
        }
    }
}

impl<D> Class<D> {
    pub(super) fn map<E>(&self, f: &mut impl FnMut(&D) -> E) -> Class<E> {
        let delays = self.delays.iter().map(|delay| ClassDelay {
            usual: f(&delay.usual),
            loadings: delay.loadings.clone(),
            hold_up: delay.hold_up.as_ref().map(|hold_up| HoldUp {
                probability: hold_up.probability,
                extra: f(&hold_up.extra),
            }),
        });
        Class {
            name: self.name.clone(),
            share: self.share,
            delays: delays.collect(),
        }
    }
}
