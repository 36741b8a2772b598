"""How like each attribute of the seeds a page or a field is."""
