"""Read another file as the training data was read, and hold it against that."""
