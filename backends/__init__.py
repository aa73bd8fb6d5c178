"""From pySMT formulas to solvers and back: printing, workers, the race, export and benchmarking."""
