"""A result for people: findings in words, tables, plots and the page."""
