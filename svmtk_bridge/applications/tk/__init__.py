"""SVM-light-TK's flags, model files and summaries, on this package's kernels and solvers."""
