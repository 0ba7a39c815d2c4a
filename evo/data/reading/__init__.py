"""From a file to a `Table`: `readers` picks one of the `formats`, or `delimited` text."""
