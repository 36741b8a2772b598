"""The `ibex` command."""
