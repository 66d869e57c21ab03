use anyhow::{Result, ensure};

/// Checks that two answers differ nowhere by more than `tolerance`. NaN agrees with nothing.
pub fn agree(ours: &[f64], theirs: &[f64], tolerance: f64) -> Result<()> {
    ensure!(
        ours.len() == theirs.len(),
        "the answers disagree: we give {} values and the peer gives {}",
        ours.len(),
        theirs.len()
    );
    for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        ensure!(
            ours == theirs || (ours - theirs).abs() <= tolerance,
            "the answers disagree at value {index}: we give {ours} and the peer gives {theirs}"
        );
    }
    Ok(())
}
