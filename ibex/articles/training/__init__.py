"""Fit the models to labelled pages. Needs the `train` extra."""
