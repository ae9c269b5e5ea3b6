"""`doorstep paper`: the delivery paper's tables and figures, rebuilt on our data."""
