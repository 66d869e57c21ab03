//! The file of `--save` and `--resume`: the form of a log's times, and then an estimator's state.

use petriscope::TimeForm;

/// What the file starts with if it holds a form. A state on its own is one of plain numbers.
const MARK: &[u8] = b"times ";

pub(crate) fn join(form: TimeForm, state: &[u8]) -> Vec<u8> {
    match serde_json::to_vec(&form) {
        Ok(json) if form != TimeForm::numbers() => [MARK, &json, b"\n", state].concat(),
        _ => state.into(),
    }
}

pub(crate) fn split(saved: &[u8]) -> (TimeForm, &[u8]) {
    let parts = saved.strip_prefix(MARK).and_then(|rest| {
        let (form, state) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
        Some((serde_json::from_slice(form).ok()?, &state[1..]))
    });
    parts.unwrap_or((TimeForm::numbers(), saved))
}
