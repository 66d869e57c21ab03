//! Simulation and state estimation for uncertain max-plus linear systems.
