"""Tables and plots, made from results.json alone; and the predictions."""
