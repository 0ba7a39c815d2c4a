"""The default search: rankings, start, operators and final choice. See docs/method.md."""
