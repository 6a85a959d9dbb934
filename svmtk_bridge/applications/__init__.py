"""The work of each command, as Python calls."""
