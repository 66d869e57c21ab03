//! The fastest regular timetable of two stations, and how a late train recovers.

use maxplus_core::{Error, Matrix, MaxPlus};

fn main() -> Result<(), Error> {
    // Entry (i, j): the minutes from a departure at j to the next one that waits for it at i.
    let network: Matrix = Matrix::from_rows([[20.0, 50.0], [30.0, 30.0]])?;
    let spectrum = network.spectrum()?;
    println!("Trains can leave every {} minutes.", spectrum.eigenvalue());

    let (_, mut timetable) = spectrum.cycle_times()?;
    let period = spectrum.eigenvalue() * MaxPlus::new(5.0)?;
    println!("With 5 minutes in hand, a train that is 18 minutes late spreads these delays:");
    let mut actual = timetable.clone();
    actual[0] *= MaxPlus::new(18.0)?;
    while actual != timetable {
        println!(
            "{:3} {:3}",
            actual[0] / timetable[0],
            actual[1] / timetable[1]
        );
        actual = network.apply(&actual)?;
        for (actual, planned) in actual.iter_mut().zip(&mut timetable) {
            *planned *= period;
            *actual += *planned;
        }
    }
    Ok(())
}
