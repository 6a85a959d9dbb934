"""From a TOML file to tables for a paper.

plans -> corpus -> protocols -> jobs -> learners (local or on a cluster) -> analysis -> reports
"""

from svmtk_bridge.applications.experiment.running import run_experiment

__all__ = ["run_experiment"]
