"""A reader for each format but delimited text. Each takes bytes and options, and gives a Table."""
