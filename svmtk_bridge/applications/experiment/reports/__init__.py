"""Tables and plots, made from results.json alone; and the predictions."""

from svmtk_bridge.applications.experiment.reports.folder import claim_folder, write_outputs

__all__ = ["claim_folder", "write_outputs"]
