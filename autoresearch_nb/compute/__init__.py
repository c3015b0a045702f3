"""Where code runs: processes, Jupyter kernels, the local pool and Dask."""
