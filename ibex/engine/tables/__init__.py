"""The reduce phase: from stored rows to sorted Parquet tables, swapped in when they are whole."""
