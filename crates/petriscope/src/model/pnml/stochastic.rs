//! The delays of pm4py, which names its laws and gives their parameters as SciPy takes them.

use particle_density::Distribution;

use super::element::Element;
use super::transition::Transition;
use super::values::Values;
use crate::{Error, list};

/// The tool's name in a file.
pub(super) const TOOL: &str = "StochasticPetriNet";

/// Reads a transition's block. ProM's plug-in of the same name has parameters of its own.
pub(super) fn read(
    transition: &mut Transition<'_>,
    block: Element<'_>,
    values: &Values<'_>,
    is_prom: bool,
) -> Result<(), Error> {
    let (mut law, mut parameters) = (None, Vec::new());
    for property in block.children() {
        let text = property.text();
        match property.attribute("key").unwrap_or(property.tag()) {
            "distributionType" => law = Some(text.to_uppercase()),
            "distributionParameters" => {
                let parts = text.split(';').filter(|part| !part.trim().is_empty());
                let parts = parts.map(|part| values.real(property, "parameter", part));
                parameters = parts.collect::<Result<_, _>>()?;
            }
            "priority" => transition.priority = values.whole(property, "priority", text)?,
            "weight" => transition.weight = values.real(property, "weight", text)?,
            "invisible" | "trainingData" => {}
            key => return Err(property.refusal(format!("the property {}", list([key])))),
        }
    }
    let law = law.ok_or_else(|| block.fault("its delay has no `distributionType`"))?;
    if is_prom && !["IMMEDIATE", "DETERMINISTIC", "NORMAL"].contains(&law.as_str()) {
        let law = list([law.as_str()]);
        return Err(block.refusal(format!("ProM's form of the distribution {law}")));
    }
    if law != "IMMEDIATE" {
        let delay = delay(&law, &parameters).ok_or_else(|| {
            let law = list([law.as_str()]);
            block.refusal(format!(
                "the distribution {law} with parameters {parameters:?}"
            ))
        })?;
        transition.set_delay(delay.map_err(|error| block.fault(error))?)?;
    }
    Ok(())
}

/// A lognormal or gamma law is known only if its location is 0.
fn delay(law: &str, parameters: &[f64]) -> Option<Result<Distribution, particle_density::Error>> {
    Some(match (law, parameters) {
        ("DETERMINISTIC", &[value]) => Distribution::constant(value),
        ("EXPONENTIAL", &[rate]) => Distribution::exponential(rate),
        ("NORMAL", &[mean, sd]) => Distribution::normal(mean, sd),
        ("UNIFORM", &[min, width]) => Distribution::uniform(min, min + width),
        ("LOGNORMAL", &[sigma, 0.0, median]) => Distribution::lognormal(median, sigma),
        ("GAMMA", &[shape, 0.0, scale]) => Distribution::gamma(shape, scale),
        _ => return None,
    })
}

/// The law and the parameters that read back as exactly this delay, if there are any.
pub(super) fn form(given: &Distribution) -> Option<(&'static str, Vec<f64>)> {
    let (min, max) = given.support();
    let (law, parameters) = match given {
        Distribution::Constant(_) => ("DETERMINISTIC", vec![min]),
        Distribution::Exponential(law) => ("EXPONENTIAL", vec![law.rate()]),
        Distribution::Normal(law) => ("NORMAL", vec![law.mean(), law.sd()]),
        Distribution::Uniform(_) => ("UNIFORM", vec![min, max - min]),
        Distribution::LogNormal(law) => ("LOGNORMAL", vec![law.sigma(), 0.0, law.median()]),
        Distribution::Gamma(law) => ("GAMMA", vec![law.shape(), 0.0, law.scale()]),
        _ => return None,
    };
    (delay(law, &parameters)?.ok()? == *given).then_some((law, parameters))
}
