"""`doorstep watch`: cameras, the store, alerts and the review page."""
