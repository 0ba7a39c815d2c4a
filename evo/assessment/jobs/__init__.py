"""An assessment's work as jobs: what each does, their order, and the time left."""
