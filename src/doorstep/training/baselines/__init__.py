"""The systems that the delivery paper compares with: a package detector, and its 2D baseline (section 3.1)."""
