"""The subjects, copies and time order among the rows, which every split must follow."""
