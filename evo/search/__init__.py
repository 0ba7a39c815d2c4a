"""The two scikit-learn estimators, and what they put together for the engine."""
