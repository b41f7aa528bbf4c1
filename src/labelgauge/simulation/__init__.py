"""Simulated studies with a known truth, for the demo, the tests and the benchmarks."""

from labelgauge.simulation.demo import demo_files, demo_study
from labelgauge.simulation.habits import Habits
from labelgauge.simulation.studies import simulate

__all__ = ["Habits", "demo_files", "demo_study", "simulate"]
