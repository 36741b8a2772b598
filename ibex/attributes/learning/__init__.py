"""From labelled pages to the seeds of a model."""
