"""Words, stems, sentences and languages."""
