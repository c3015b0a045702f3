"""The bundled notebooks: opening them in JupyterLab, and running them under papermill."""
