"""The cores and memory that this process may use."""


def usable_cores() -> int:
    from dask.system import cpu_count

    return cpu_count()
