//! The engine against the paper, against independent oracles and against bad input.

mod crews;
mod dynamics;
mod event_graph;
mod examples;
mod expert_system;
mod filtering;
mod firing;
mod fixtures;
mod grid;
mod guards;
mod information;
mod life;
mod limits;
mod markov;
mod readings;
mod regions;
mod soup;
mod state_equation;
mod state_space;
mod studies;
mod timed;
mod validation;
