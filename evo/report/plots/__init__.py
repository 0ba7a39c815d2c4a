"""Plots of a search and of its assessment. Each draws on `ax`, or on new axes, and returns them."""
