"""The one generational loop, over a DEAP toolbox. No scikit-learn, no files."""
