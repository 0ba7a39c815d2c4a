"""From predictions on test rows to scores, intervals and verdicts."""
