"""The ``evo`` command."""
