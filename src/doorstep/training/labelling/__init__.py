"""From a folder of videos and a sheet of labels to a data set (delivery paper, section 4.1)."""
