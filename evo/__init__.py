"""Genetic feature selection and model design for scikit-learn."""

__version__ = "0.1.0"
