"""SCOOP: the map that uses it, and a launcher that starts and watches its processes."""
