//! The earliest firings that inputs allow, and the latest inputs that due dates allow.

use num_traits::{CheckedDiv, ToPrimitive};

use crate::error::dense_size;
use crate::{Error, Event, EventGraph, Matrix, Max, Place, Semiring, Tropical, Weight};

type Time<W> = Tropical<W, Max>;

impl<W: Weight> EventGraph<Time<W>> {
    /// The earliest time of every event in every row: the least solution of Eq. 4.
    ///
    /// `inputs` has a row per firing and a column for each of [`inputs`](Self::inputs), so
    /// `Matrix::epsilon(rows, 0)` runs a graph that has none. The result has a column per event.
    /// Costs O(rows · (events + places)), however many tokens the places hold.
    ///
    /// # Errors
    /// The columns must fit, the result may have 2²⁸ entries, times must not overflow, and over
    /// `i64` initial times must be whole.
    pub fn earliest_times(&self, inputs: &Matrix<Time<W>>) -> Result<Matrix<Time<W>>, Error> {
        let (rows, columns) = inputs.shape();
        check_columns(columns, self.inputs().count(), "input")?;
        dense_size(rows, self.events.len())?;
        let initial = self.initial_times()?;
        let mut times = Matrix::epsilon(rows, self.events.len());
        for (column, input) in self.inputs().enumerate() {
            for row in 0..rows {
                times[(row, input)] = inputs[(row, column)];
            }
        }
        let places = self.places_in_firing_order();
        for row in 0..rows {
            for place in &places {
                let entered = match row.checked_sub(place.tokens as usize) {
                    Some(earlier) => times[(earlier, place.from)],
                    None => initial[place.from],
                };
                times[(row, place.to)] += place.delay.checked_product(entered)?;
            }
        }
        Ok(times)
    }

    /// The just-in-time inputs: the greatest u with `earliest_times(u)` ≤ `due`, by residuation.
    ///
    /// `due` has a row per firing and a column per event, with ⊤ where nothing is due. The result
    /// has a column per input, with ⊤ where no due date depends on it. Over floats the due dates
    /// hold exactly, and u is greatest to within their rounding.
    ///
    /// Costs O(rows · (events + places)).
    ///
    /// ```
    /// use maxplus_core::{EventGraph, Matrix, MaxPlus};
    ///
    /// let line = EventGraph::builder()
    ///     .input("release")
    ///     .place("release", "weld", 0, MaxPlus::new(5.0)?)
    ///     .place("weld", "weld", 1, MaxPlus::new(4.0)?)
    ///     .build()?;
    ///
    /// // Both parts are due at 20, so the first must clear the welder by 16.
    /// let due = Matrix::from_rows([[f64::INFINITY, 20.0], [f64::INFINITY, 20.0]])?;
    /// assert_eq!(line.latest_inputs(&due)?, Matrix::from_rows([[11.0], [15.0]])?);
    /// # Ok::<(), maxplus_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::DueDate`] names the first due date that the initial times alone make impossible.
    /// The other errors are those of [`earliest_times`](Self::earliest_times).
    pub fn latest_inputs(&self, due: &Matrix<Time<W>>) -> Result<Matrix<Time<W>>, Error> {
        let (rows, columns) = due.shape();
        check_columns(columns, self.events.len(), "event")?;
        let inputs: Vec<_> = self.inputs().collect();
        self.check_attainable(due, inputs.len())?;
        let mut latest = due.clone();
        let places = self.places_in_firing_order();
        for row in (0..rows).rev() {
            for place in places.iter().rev() {
                if let Some(earlier) = row.checked_sub(place.tokens as usize) {
                    let limit = latest[(row, place.to)].checked_div(&place.delay);
                    let time = &mut latest[(earlier, place.from)];
                    *time = limit.ok_or(Error::Overflow)?.min(*time);
                }
            }
        }
        Ok(Matrix::from_fn(rows, inputs.len(), |row, column| {
            latest[(row, inputs[column])]
        }))
    }

    fn check_attainable(&self, due: &Matrix<Time<W>>, inputs: usize) -> Result<(), Error> {
        let (rows, columns) = due.shape();
        let unforced = self.earliest_times(&Matrix::epsilon(rows, inputs))?;
        let mut pairs = unforced.entries().iter().zip(due.entries());
        match pairs.position(|(earliest, due)| earliest > due) {
            None => Ok(()),
            Some(late) => Err(Error::DueDate {
                event: self.events[late % columns].name.clone(),
                row: late / columns,
            }),
        }
    }

    fn initial_times(&self) -> Result<Vec<Time<W>>, Error> {
        let convert = |event: &Event| {
            if !event.initial.is_finite() {
                return Ok(Time::EPSILON);
            }
            let time = event.initial.get();
            let weight = W::from_total(time.to_i64().filter(|_| time.fract() == 0.0), time);
            let unfit = || Error::InitialTimeType {
                event: event.name.clone(),
            };
            Time::new(
                weight
                    .filter(|weight| weight.is_finite())
                    .ok_or_else(unfit)?,
            )
        };
        self.events.iter().map(convert).collect()
    }

    /// Every place into an event comes before every token-free place out of it.
    fn places_in_firing_order(&self) -> Vec<Place<Time<W>>> {
        let places = self.order.iter().flat_map(|&event| self.incoming(event));
        places.cloned().collect()
    }
}

fn check_columns(found: usize, expected: usize, each: &'static str) -> Result<(), Error> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Columns {
        each,
        expected,
        found,
    })
}
