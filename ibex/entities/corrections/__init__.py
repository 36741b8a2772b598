"""What users change in a harvest: the names that they give, and the identifiers that it must forget."""

FILE = "ibex-corrections.json"  # Beside the tables, since users delete or leave behind the hidden state.
