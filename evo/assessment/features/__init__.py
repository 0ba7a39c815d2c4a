"""How many features are needed, and how much each one matters."""
