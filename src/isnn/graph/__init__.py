"""Graph algorithms on SciPy matrices. Nothing here imports torch."""
