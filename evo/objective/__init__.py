"""(candidate, fold) -> score, as a pure, picklable function. It knows nothing of the GA."""
