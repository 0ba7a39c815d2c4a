"""What a run leaves behind: its folder, plots and report."""
