"""Workers on SLURM: as jobs of their own, or as steps of the job that the driver runs in."""
