"""What a table's columns hold, and which are the target and the features."""
