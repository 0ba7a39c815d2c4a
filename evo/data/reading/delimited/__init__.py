"""Tables as people lay them out, in delimited text or on a sheet: titles, header, rows, footer."""
