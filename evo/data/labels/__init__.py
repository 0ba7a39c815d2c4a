"""Join to a table the labels and covariates of another file or sheet."""
