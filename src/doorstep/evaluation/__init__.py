"""Scoring a model on a labelled set of videos."""
