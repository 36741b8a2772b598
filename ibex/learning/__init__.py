"""Fit, apply and store the models of every feature."""
